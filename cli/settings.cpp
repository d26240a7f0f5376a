#include "cli/settings.hpp"

#include <cstdlib>
#include <stdexcept>

#include "inspect/unicode.hpp"
#include "runtime/runtime.hpp"

namespace meshledger::cli {
namespace {

std::optional<std::string> variable(const char* name) {
  const char* value = secure_getenv(name);
  if (value == nullptr || is_blank(value)) return std::nullopt;
  return value;
}

/// A host's configuration goes through no shell, and people write `~/` in it all the same.
Path expand_home(const std::string& path) {
  const auto home = variable("HOME");
  return home && path.starts_with("~/") ? *home + path.substr(1) : path;
}

std::optional<Path> ledger_from_environment() {
  if (const auto folder = variable(runtime::variables::ledger)) return expand_home(*folder);
  if (const auto file = variable("MESHFLEET_DB_FILE")) return expand_home(*file + ".ledger");
  if (const auto data = variable("XDG_DATA_HOME")) return expand_home(*data) / "meshledger";
  if (const auto home = variable("HOME")) return Path{*home} / ".local/share/meshledger";
  return std::nullopt;
}

}  // namespace

const Path& Settings::ledger() const {
  if (named_ledger) return *named_ledger;
  throw std::invalid_argument{"HOME is not set; name the ledger with --ledger or MESHLEDGER_DIR"};
}

Settings read_settings(const std::optional<std::string>& ledger) {
  if (ledger && is_blank(*ledger)) throw std::invalid_argument{"--ledger needs a folder"};
  return {.named_ledger = ledger ? expand_home(*ledger) : ledger_from_environment(),
          .token = variable(runtime::variables::token),
          .result_path = variable(runtime::variables::result_path),
          .program = std::filesystem::read_symlink("/proc/self/exe")};
}

}  // namespace meshledger::cli
