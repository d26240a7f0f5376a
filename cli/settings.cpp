#include "cli/settings.hpp"

#include <stdexcept>

#include <boost/algorithm/string/trim.hpp>

#include "cli/denial.hpp"
#include "inspect/unicode.hpp"
#include "runtime/attempt_folder.hpp"

namespace meshledger::cli {
namespace {

std::optional<Path> ledger_in(const runtime::Environment& environment) {
  if (const auto folder = environment.find(runtime::variables::ledger))
    return environment.expand_home(*folder);
  if (const auto file = environment.find("MESHFLEET_DB_FILE"))
    return environment.expand_home(*file + ".ledger");
  if (const auto data = environment.find("XDG_DATA_HOME"))
    return environment.expand_home(*data) / "meshledger";
  if (const auto home = environment.find("HOME")) return Path{*home} / ".local/share/meshledger";
  return std::nullopt;
}

}  // namespace

const Path& Settings::ledger() const {
  if (named_ledger) return *named_ledger;
  throw std::invalid_argument{"HOME is not set; name the ledger with --ledger or MESHLEDGER_DIR"};
}

std::optional<Path> Settings::usual_ledger() const { return ledger_in(environment.only({"HOME"})); }

mcp::Keyring::Sources Settings::identity() const {
  const auto text = environment.find(runtime::variables::address);
  if (token || !text) return {.token = token};
  const auto address = mesh::Address::parse(boost::trim_copy(*text));
  if (!address)
    environment.reject(runtime::variables::address, "a fleet and a name, such as team/alice");
  return {.address = address};
}

void Settings::require_operator(std::string_view deed) const {
  if (!token && !identity().address) return;
  throw Denial{fmt::format("only the operator may {}, and {} is set", deed,
                           token ? runtime::variables::token : runtime::variables::address)};
}

Path Settings::keys() const {
  if (const auto folder = environment.find("MESHLEDGER_KEY_DIR"))
    return environment.expand_home(*folder);
  if (const auto config = environment.find("XDG_CONFIG_HOME"))
    return environment.expand_home(*config) / "meshledger/keys";
  if (const auto home = environment.find("HOME")) return Path{*home} / ".config/meshledger/keys";
  throw std::invalid_argument{"HOME is not set; name a folder for keys with MESHLEDGER_KEY_DIR"};
}

Settings Settings::as_worker(const AttemptId& attempt) const {
  const runtime::AttemptFolder folder{ledger(), attempt};
  if (!std::filesystem::exists(folder.token())) {
    throw std::invalid_argument{fmt::format("the attempt {} is not running", attempt)};
  }
  return {.environment = folder.read_environment(),
          .named_ledger = named_ledger,
          .token = folder.read_token(),
          .program = program};
}

Settings read_settings(const std::optional<std::string>& ledger) {
  if (ledger && is_blank(*ledger)) throw std::invalid_argument{"--ledger needs a folder"};
  auto environment = runtime::Environment::of_this_process();
  // A host that starts us in another directory leaves its own PWD behind.
  std::error_code gone;
  environment.set("PWD", std::filesystem::current_path(gone).string());
  return {.environment = environment,
          .named_ledger = ledger ? environment.expand_home(*ledger) : ledger_in(environment),
          .token = environment.find(runtime::variables::token),
          .program = std::filesystem::read_symlink("/proc/self/exe")};
}

}  // namespace meshledger::cli
