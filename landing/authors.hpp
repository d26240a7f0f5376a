#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/core/decision.hpp"
#include "mesh/core/history.hpp"

/// Whose work a landing is of, as far as the log can say.
namespace meshledger::landing {

/// The id of the run or the worker that must end before there is anything to land.
std::optional<std::string> unfinished_work_of(const mesh::History& history,
                                              const LandingQueued& terms);

/// The workers, each with the commit that it has ended on. Empty for the landing of a commit.
/// Refuses work that has failed, or that has changed nothing.
Outcome<std::vector<Contribution>> authors_of(const mesh::History& history,
                                              const LandingQueued& terms);

/// The workers of a run's tasks that have a worktree, in the order of the tasks.
std::vector<AgentId> writers_of(const mesh::History& history, const RunId& run);

/// The commit at which a worker first began.
std::optional<std::string> first_base_of(const mesh::History& history, const AgentId& agent);

}  // namespace meshledger::landing
