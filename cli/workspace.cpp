#include "cli/workspace.hpp"

#include <stdexcept>

#include "cli/console.hpp"
#include "cli/denial.hpp"
#include "projections/queries.hpp"

namespace meshledger::cli {

Workspace::Workspace(const Settings& settings, IfAbsent if_absent)
    : policy_{settings.environment, settings.program},
      log_{choose_folder(settings.ledger(), if_absent), eventlog::Access::write, mesh::indexer()},
      store_{log_, warn},
      dispatcher_{log_, settings.program, warn},
      desk_{{.log = log_,
             .store = store_,
             .policy = policy_,
             .dispatcher = dispatcher_,
             .directory = std::filesystem::current_path(),
             .token = settings.token,
             .warn = warn}} {}

std::optional<std::string> Workspace::id_named(std::string_view table, const std::string& name) {
  const auto ids = store_.ask(projections::ids_named, table, name);
  if (ids.size() > 1)
    throw std::invalid_argument{
        fmt::format("{} {} end in {}; give the whole id", ids.size(), table, name)};
  return ids.empty() ? std::nullopt : std::optional{ids.front()};
}

MessageId Workspace::message_named(const std::string& name) {
  const auto is_logged = [this](const std::string& id) {
    return mesh::History{log_.read()}.has(mesh::keys::message(MessageId{id}));
  };
  if (is_logged(name)) return MessageId{name};
  if (const auto id = id_named("messages", name); id && is_logged(*id)) return MessageId{*id};
  throw Denial{fmt::format("there is no council or message {}", name)};
}

Path Workspace::choose_folder(const Path& ledger, IfAbsent if_absent) {
  if (if_absent == IfAbsent::create || eventlog::Log::exists_in(ledger)) return ledger;
  if (if_absent == IfAbsent::refuse)
    throw std::runtime_error{"there is no ledger in " + ledger.string()};
  warn(fmt::format("there is no ledger in {} yet; answering for an empty one", ledger.string()));
  return stand_in_.emplace().path();
}

}  // namespace meshledger::cli
