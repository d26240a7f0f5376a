#pragma once

#include <vector>

#include "mesh/core/history.hpp"
#include "projections/queries/agents.hpp"

namespace meshledger::projections {

/// A fleet's workers as `agents_of` gives them, but read from the log. Agents act on each other's
/// results, and anyone can edit the tables. Without `prompts` each has a placeholder for its own.
std::vector<AgentDetail> logged_workers(const mesh::History& history, const FleetId& fleet,
                                        Reading prompts);

}  // namespace meshledger::projections
