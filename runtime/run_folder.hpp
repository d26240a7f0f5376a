#pragma once

#include "eventlog/log.hpp"
#include "runtime/environment.hpp"

/// A task's worker starts in the environment of whoever asked for the task, whichever process gets
/// to start it. That may hold secrets, so it lies in a file until the run's tasks have all ended.
namespace meshledger::runtime {

/// The tasks of one call of goal_mesh share theirs.
Path environment_file_of(const Path& ledger, const TaskAdded& task);

/// Call it under the write lock, before the task is committed.
void keep_environment(const Path& file, const Environment& asker);

/// Deletes the files of runs that have no task left to start. The thread must hold no Batch.
void forget_environments(eventlog::Log& log);

}  // namespace meshledger::runtime
