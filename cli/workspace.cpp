#include "cli/workspace.hpp"

#include <stdexcept>

#include "bridges/notices/desktop.hpp"
#include "cli/command_refused.hpp"
#include "cli/current_log.hpp"
#include "cli/output/console.hpp"
#include "mcp/tools/catalog.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/keys.hpp"
#include "platform/git/repository.hpp"
#include "workers/upgrade/controls.hpp"

namespace meshledger::cli {
namespace {

using Search = mesh::AddressBook::Search;

bool is_in_log(const mesh::History& history, mesh::IdKind id_kind, const std::string& id) {
  if (id_kind == mesh::IdKind::fleet) return history.has(mesh::keys::fleet(FleetId{id}));
  if (id_kind == mesh::IdKind::agent) return mesh::fleet_of(history, AgentId{id}).has_value();
  if (id_kind == mesh::IdKind::task) return history.has(mesh::keys::task(TaskId{id}));
  return history.has(mesh::keys::message(MessageId{id}));
}

}  // namespace

bool is_failure(const Refusal& refusal) {
  const auto code = refusal.code;
  return code == Refusal::machine_failure || code == Refusal::cluster_unreachable ||
         code == Refusal::outcome_unknown || code == Refusal::replica_diverged;
}

Workspace::Workspace(const Settings& settings, IfAbsent if_absent)
    : tool_filter_{settings.environment},
      worker_settings_{settings.environment, settings.program},
      identity_{settings.identity()},
      log_{log_to_write(choose_folder(settings.ledger(), if_absent))},
      working_directory_{log_, std::filesystem::current_path()},
      keyring_{working_directory_, identity_},
      store_{log_, warn},
      dispatcher_{log_, settings.program, warn},
      executor_{{.log = log_,
                 .store = store_,
                 .tool_filter = tool_filter_,
                 .worker_settings = worker_settings_,
                 .dispatcher = dispatcher_,
                 .working_directory = working_directory_,
                 .keyring = keyring_,
                 .warn = warn}} {
  refresh_or_warn(log_);
  mark_known_repository();
  if (!settings.is_agents())
    notices::remember_desktop(notices::Folder{log_.folder()}, settings.environment);
  if (log_.has_upgraded() &&
      workers::has_controls_to_relay(log_.folder(), mesh::Present{log_.read()}))
    dispatcher_.advance_later();
}

std::optional<std::string> Workspace::id_named(mesh::IdKind id_kind, const std::string& name) {
  auto id = id_called(id_kind, name, Search::members);
  if (id != name || is_in_log(mesh::History{log_.read()}, id_kind, id)) return id;
  return std::nullopt;
}

std::string Workspace::id_of(mesh::IdKind id_kind, const std::string& name) {
  return id_called(id_kind, name, Search::roles);
}

MessageId Workspace::message_named(const std::string& name) {
  if (const auto id = id_named(mesh::IdKind::message, name)) return MessageId{*id};
  throw CommandRefused{fmt::format("there is no council or message {}", name)};
}

void Workspace::join_as_named() {
  const auto& address = keyring_.sources().address;
  if (!address || keyring_.identify(mesh::History{log_.read()})) return;
  const auto joined =
      executor_.call(*mcp::find_tool("join_fleet"),
                     object_of({{"fleet", address->fleet}, {"name", address->name}}));
  if (!joined)
    warn(fmt::format("cannot join as {}: {}", address->text(), joined.refusal().message));
}

JsonObject Workspace::call(std::string_view tool, JsonObject arguments) {
  auto answer = executor_.call(*mcp::find_tool(tool), std::move(arguments));
  executor_.follow_up();
  if (answer) return std::move(*answer);
  const auto& refusal = answer.refusal();
  constexpr std::array verdicts{Refusal::not_allowed, Refusal::wrong_status, Refusal::tasks_active,
                                Refusal::budget_exhausted};
  if (std::ranges::count(verdicts, refusal.code) > 0) throw CommandRefused{refusal.message};
  throw std::runtime_error{refusal.message};
}

Outcome<std::vector<Event>> Workspace::execute(const mesh::Rule& rule,
                                               const std::optional<Signer>& signer) {
  auto events = executor_.call(rule, signer);
  if (!events && is_failure(events.refusal())) throw std::runtime_error{events.refusal().message};
  return events;
}

mesh::Caller Workspace::caller() const {
  return value_or_throw(keyring_.identify(mesh::History{log_.read()})).caller;
}

std::string Workspace::id_called(mesh::IdKind id_kind, const std::string& name,
                                 Search search) const {
  const auto log = log_.read();
  const auto as_seen_from = [&](mesh::AddressBook::Locator place) {
    const mesh::AddressBook addresses{mesh::Present{log}, {}, std::move(place)};
    const auto text_of = [&](const auto& id) {
      if (!id) throw std::invalid_argument{"the name " + id.refusal().message};
      return fmt::format("{}", *id);
    };
    return id_kind == mesh::IdKind::agent ? text_of(addresses.agent(name, {}, search))
                                          : text_of(addresses.id_of(id_kind, name));
  };
  // Commands show every repository, so they understand every repository's names.
  const auto near = as_seen_from([this] { return repository(); });
  return near != name ? near : as_seen_from([] { return std::optional<Repository>{}; });
}

/// A repository that older events name by its path gets its mark before it can be moved.
void Workspace::mark_known_repository() const {
  const auto mark = [this] {
    const auto path = git::main_worktree_of(working_directory_.directory());
    if (path && mesh::first_event_in(mesh::History{log_.read()}, Repository{path->string()}))
      repository();
  };
  // Whatever is wrong with the ledger, the command itself will say, or is there to repair.
  mcp::attempt(mark, [](const std::string& /*failure*/) {});
}

Path Workspace::choose_folder(const Path& ledger, IfAbsent if_absent) {
  if (if_absent == IfAbsent::create || eventlog::Log::exists_in(ledger)) return ledger;
  if (if_absent == IfAbsent::refuse)
    throw std::runtime_error{"there is no ledger in " + ledger.string()};
  warn(fmt::format("there is no ledger in {} yet; answering for an empty one", ledger.string()));
  return temporary_ledger_.emplace().path();
}

}  // namespace meshledger::cli
