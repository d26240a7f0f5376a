#pragma once

#include <optional>

#include "eventlog/log.hpp"
#include "mesh/core/identity.hpp"
#include "platform/git/refs.hpp"

/// Giving up on a change. Nothing that git could hold is lost by it.
namespace meshledger::landing {

/// Takes a landing out of its queue, and stops its reviewers. Its work stays as it is.
std::optional<Refusal> withdraw(eventlog::Log& log, const Environment& environment,
                                const mesh::Caller& caller, const LandingId& id);

/// Whether a worker has a worktree, or at least a branch in the repository of `directory`.
bool has_left_work(const eventlog::Log& log, const Environment& environment, const Path& directory,
                   const AgentSpawned& agent);

/// Removes an ended worker's worktree and branch. A ref keeps its commits and its uncommitted work.
Outcome<WorkDiscarded> discard_worker(eventlog::Log& log, const Environment& environment,
                                      const Path& directory, const Repository& repository,
                                      const AgentId& id);

/// Deletes a branch, which no worktree may have checked out. A ref keeps its commits.
Outcome<WorkDiscarded> discard_branch(eventlog::Log& log, const Environment& environment,
                                      const Path& directory, const WorkDiscarded& branch);

}  // namespace meshledger::landing
