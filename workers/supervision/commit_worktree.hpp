#pragma once

#include "workers/supervision/verdict.hpp"
#include "workers/worktrees/worktree.hpp"

namespace meshledger::workers {

/// Commits a finished task's work, and adds the worktree's state to the verdict. Work that may not
/// or cannot be committed fails the attempt. Whatever is not committed stays as the worker left it.
void commit_worktree(const Worktree& worktree, const Assignment& assignment,
                     const eventlog::Log& log, const Watch& watch, Verdict& verdict);

/// A reviewer's worktree holds no work, and so goes with its attempt.
void remove_reviewers_worktree(Worktree worktree, Verdict& verdict);

}  // namespace meshledger::workers
