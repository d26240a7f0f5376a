#pragma once

#include <span>

#include "eventlog/log.hpp"
#include "mesh/core/history.hpp"
#include "platform/os/environment.hpp"

/// A task's worker starts in the environment of whoever asked for the task, whichever process gets
/// to start it. That may hold secrets, so it lies in a file until the run's tasks have all ended.
namespace meshledger::workers {

/// Whether a process is started for it: a worker, or the delegate that talks to a remote agent.
inline bool needs_environment(const TaskAdded& task) {
  return task.worker || task.executor == Executor::remote_mesh;
}

/// The tasks of one call of goal_mesh share theirs.
Path environment_file_of(const Path& ledger, const TaskAdded& task);

/// Held for as long as the delegation has a delegate, which writes its warnings into it.
Path lock_file_of(const Path& ledger, const DelegationMoved& delegation);

/// Holds the remote agent's first answer, as A2A's JSON, if an upgrade of the ledger kept the
/// delegate from recording it.
inline Path answer_file_of(const Path& ledger, const DelegationMoved& delegation) {
  return lock_file_of(ledger, delegation).replace_extension("answer");
}

/// Call it under the write lock, before the task is committed.
void keep_environment(const Path& file, const Environment& asker);

/// The same for the tasks that a retry moves, whose first environment is no longer kept.
void renew_environments(const Path& ledger, const mesh::History& history,
                        std::span<const Body> retry, const Environment& asker);

/// Whether any run has its files still.
bool keeps_environments(const Path& ledger);

/// Deletes the files of runs that have no task left to start, and no remote one to cancel.
/// The thread must hold no Batch.
void forget_environments(eventlog::Log& log);

}  // namespace meshledger::workers
