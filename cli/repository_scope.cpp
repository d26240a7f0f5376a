#include "cli/repository_scope.hpp"

#include "cli/command_refused.hpp"
#include "projections/queries/repositories.hpp"

namespace meshledger::cli {
namespace {

[[noreturn]] void deny_to_agent(std::string_view reason) {
  throw CommandRefused{
      fmt::format("{}. This command runs as an agent, because MESHLEDGER_TOKEN or MESHLEDGER_AGENT "
                  "is set or an agent's session started it, and an agent may read only its own "
                  "repository. Use `meshledger inspect`, or a tool such as search_messages",
                  reason)};
}

}  // namespace

mesh::Scope scope_of(Workspace& workspace) {
  const auto& sources = workspace.keyring().sources();
  if (!sources.token && !sources.address && !sources.find_session(std::nullopt)) return {};
  const auto log = workspace.log().read();
  const mesh::History history{log};
  const auto credentials = workspace.keyring().identify(history);
  if (credentials && credentials->caller.fleet)
    return mesh::Scope::of(history, credentials->caller);
  // An agent that has yet to join, or has left.
  return {.repositories = {workspace.repository(), std::nullopt}};
}

void require_in_scope(Workspace& workspace, mesh::IdKind id_kind, const std::string& id) {
  const auto scope = scope_of(workspace);
  if (!scope.covers(mesh::History{workspace.log().read()}, id_kind, id))
    deny_to_agent(fmt::format("{} belongs to another repository", id));
}

void require_in_scope(Workspace& workspace, const Repository& repository) {
  if (!scope_of(workspace).covers(repository)) deny_to_agent("that belongs to another repository");
}

void require_in_scope(Workspace& workspace, const std::optional<FleetId>& fleet) {
  const auto scope = scope_of(workspace);
  if (scope.is_whole()) return;
  // A fleet that messages only name may hold those of any repository.
  if (fleet && mesh::History{workspace.log().read()}.has(mesh::keys::fleet(*fleet))) {
    require_in_scope(workspace, mesh::IdKind::fleet, fleet->str());
  } else if (workspace.store().ask(projections::has_work_outside, scope)) {
    deny_to_agent("the output could include other repositories' work");
  }
}

}  // namespace meshledger::cli
