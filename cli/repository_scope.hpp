#pragma once

#include "cli/workspace.hpp"
#include "mesh/core/scope.hpp"

/// What a command prints in an agent's shell reaches its model, as a tool's reply does. So a
/// command that is run as an agent keeps to that agent's repository.
namespace meshledger::cli {

/// The whole ledger, unless the process is an agent.
mesh::Scope scope_of(Workspace& workspace);

/// Throws a CommandRefused if `id` is outside that scope.
void require_in_scope(Workspace& workspace, mesh::IdKind id_kind, const std::string& id);
void require_in_scope(Workspace& workspace, const Repository& repository);

/// For a view of one fleet, or without one, of everything. Throws a CommandRefused if it could show
/// work of a repository outside that scope.
void require_in_scope(Workspace& workspace, const std::optional<FleetId>& fleet);

}  // namespace meshledger::cli
