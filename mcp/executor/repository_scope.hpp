#pragma once

#include "mcp/executor/tool.hpp"

/// Keeps a caller to its repository. Every call of a tool passes through here, whatever its
/// transport, and `resolve_arguments` checks the ids that it gives.
namespace meshledger::mcp {

/// The scope of one call, for validated arguments. `own` is what the caller may name.
Outcome<mesh::Scope> scope_of(const Tool& tool, const Arguments& arguments, const mesh::Scope& own,
                              const Services& services);

/// Whether a token may call it at all.
bool is_confined(const Tool& tool);

/// Says in `reply` that a list lacks what the call named, if that lies in another repository.
JsonObject noting_scope(const Call& call, JsonObject reply);

namespace schemas {
Property all_repositories_argument();
}  // namespace schemas

}  // namespace meshledger::mcp
