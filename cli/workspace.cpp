#include "cli/workspace.hpp"

#include <stdexcept>

#include "cli/console.hpp"
#include "cli/current_log.hpp"
#include "cli/denial.hpp"
#include "mcp/catalog.hpp"
#include "projections/queries.hpp"

namespace meshledger::cli {

Workspace::Workspace(const Settings& settings, IfAbsent if_absent)
    : offer_{settings.environment},
      policy_{settings.environment, settings.program},
      keyring_{settings.ledger(), std::filesystem::current_path(), settings.identity()},
      log_{choose_folder(settings.ledger(), if_absent), eventlog::Access::write, mesh::indexer()},
      store_{log_, warn},
      dispatcher_{log_, settings.program, warn},
      desk_{{.log = log_,
             .store = store_,
             .offer = offer_,
             .policy = policy_,
             .dispatcher = dispatcher_,
             .directory = std::filesystem::current_path(),
             .keyring = keyring_,
             .warn = warn}} {
  refresh_or_warn(log_);
}

std::optional<std::string> Workspace::id_named(std::string_view table, const std::string& name) {
  if (auto id = id_called(table, name); id != name) return id;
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

void Workspace::join_as_named() {
  const auto& address = keyring_.sources().address;
  if (!address || keyring_.identify(mesh::History{log_.read()})) return;
  const auto joined = desk_.call(*mcp::find_tool("join_fleet"),
                                 object_of({{"fleet", address->fleet}, {"name", address->name}}));
  if (!joined)
    warn(fmt::format("cannot join as {}: {}", address->text(), joined.refusal().message));
}

std::string Workspace::id_called(std::string_view table, const std::string& name) const {
  const auto log = log_.read();
  const auto addresses = desk_.services().address_book(mesh::History{log}, {});
  if (table == "fleets") return addresses.fleet(name).str();
  if (table != "agents") return name;
  const auto agent = addresses.agent(name);
  if (!agent) throw std::invalid_argument{fmt::format("{} {}", name, agent.refusal().message)};
  return agent->str();
}

Path Workspace::choose_folder(const Path& ledger, IfAbsent if_absent) {
  if (if_absent == IfAbsent::create || eventlog::Log::exists_in(ledger)) return ledger;
  if (if_absent == IfAbsent::refuse)
    throw std::runtime_error{"there is no ledger in " + ledger.string()};
  warn(fmt::format("there is no ledger in {} yet; answering for an empty one", ledger.string()));
  return stand_in_.emplace().path();
}

}  // namespace meshledger::cli
