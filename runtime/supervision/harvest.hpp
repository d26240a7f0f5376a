#pragma once

#include "runtime/git/worktree.hpp"
#include "runtime/supervision/verdict.hpp"

namespace meshledger::runtime {

/// Commits a finished task's work, and adds the worktree's state to the verdict. Work that may not
/// or cannot be committed fails the attempt. Whatever is not committed stays as the worker left it.
void harvest(const Worktree& worktree, const Assignment& assignment, const eventlog::Log& log,
             const Watch& watch, Verdict& verdict);

}  // namespace meshledger::runtime
