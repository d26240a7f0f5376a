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

/// Removes an ended worker's worktree and branch. A ref keeps its commits and its uncommitted work.
Outcome<WorkDiscarded> discard_worker(eventlog::Log& log, const Environment& environment,
                                      const Repository& repository, const AgentId& id);

/// Deletes a person's branch, which no worktree may have checked out. A ref keeps its commits.
Outcome<WorkDiscarded> discard_branch(eventlog::Log& log, const git::Git& git,
                                      const WorkDiscarded& branch);

}  // namespace meshledger::landing
