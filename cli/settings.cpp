#include "cli/settings.hpp"

#include <stdexcept>

#include "cli/command_refused.hpp"
#include "platform/formats/unicode.hpp"
#include "settings/keys_folder.hpp"
#include "settings/ledger_folder.hpp"
#include "settings/settings.hpp"
#include "settings/worker_variables.hpp"
#include "workers/dispatch/attempt_folder.hpp"

namespace meshledger::cli {
namespace {

/// The server's variable names the session in which it was started, which may be over by now.
std::optional<SessionId> session_served(const Settings& settings, const workers::HostProcess& host,
                                        const std::optional<SessionId>& named) {
  if (named)
    return workers::SessionFolder{settings.ledger(), *named}.is_open() ? named : std::nullopt;
  const auto sessions = host.sessions();
  auto first = settings.session();
  return sessions.empty() || std::ranges::count(sessions, first) > 0 ? first : sessions.back();
}

}  // namespace

const Path& Settings::ledger() const {
  if (named_ledger) return *named_ledger;
  throw std::invalid_argument{"HOME is not set; name the ledger with --ledger or MESHLEDGER_DIR"};
}

std::optional<Path> Settings::usual_ledger() const {
  return settings::find_ledger_folder(environment.only({"HOME"}));
}

mcp::Keyring::Sources Settings::identity() const {
  if (token) return {.token = token};
  const auto find_session = [settings = *this](const std::optional<SessionId>& named) {
    return settings.host ? session_served(settings, *settings.host, named) : settings.session();
  };
  return {.address = settings::address.find(environment), .find_session = find_session};
}

std::optional<SessionId> Settings::session() const {
  return named_ledger ? workers::session_in(environment, *named_ledger) : std::nullopt;
}

std::optional<std::string> Settings::why_an_agent() const {
  if (token) return fmt::format("{} is set", settings::token.name);
  if (identity().address) return fmt::format("{} is set", settings::address.name);
  if (session()) return "an agent's session started it";
  return std::nullopt;
}

bool Settings::is_agents() const {
  return token || environment.find(settings::address.name) ||
         environment.find(variables::attempt) || session();
}

void Settings::require_operator(std::string_view action) const {
  if (const auto cause = why_an_agent()) {
    throw CommandRefused{fmt::format(
        "only the operator may {}, and this command runs as an agent because {}", action, *cause)};
  }
}

Path Settings::keys() const { return settings::keys_folder(environment); }

Settings Settings::as_worker(const AttemptId& attempt) const {
  const workers::AttemptFolder folder{ledger(), attempt};
  if (!std::filesystem::exists(folder.token())) {
    throw std::invalid_argument{fmt::format("the attempt {} is not running", attempt)};
  }
  return {.environment = folder.read_environment(),
          .named_ledger = named_ledger,
          .token = folder.read_token(),
          .program = program};
}

AuditSandbox::AuditSandbox(Settings args) : settings_{std::move(args)} {
  auto& environment = settings_.environment;
  if (!settings::is_for_audit.in(environment)) return;
  const auto root = settings::isolation_root.find(environment);
  settings_.named_ledger = (root ? folder_.emplace(*root) : folder_.emplace()).path();
  settings_.token.reset();
  environment.erase({settings::address.name});
  environment.set(settings::imports.name, "0");
}

Settings read_settings(const std::optional<std::string>& ledger) {
  if (ledger && is_blank(*ledger)) throw std::invalid_argument{"--ledger needs a folder"};
  auto environment = Environment::of_this_process();
  // A host that starts us in another directory leaves its own PWD behind.
  std::error_code gone;
  environment.set("PWD", std::filesystem::current_path(gone).string());
  return {.environment = environment,
          .named_ledger =
              ledger ? environment.expand_home(*ledger) : settings::find_ledger_folder(environment),
          .token = settings::token.find(environment),
          .program = std::filesystem::read_symlink("/proc/self/exe")};
}

}  // namespace meshledger::cli
