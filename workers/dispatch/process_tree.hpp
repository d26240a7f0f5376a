#pragma once

#include <optional>

#include "platform/os/process.hpp"
#include "schema/ids.hpp"

namespace meshledger::workers {

/// A worker and all its descendants. This process adopts their orphans, so that neither setsid nor
/// a double fork takes one out of the tree. Other supervisors, landers and notifiers are no part of
/// it: a worker's own server starts those, and they outlive it.
class ProcessTree {
 public:
  /// Throws std::system_error if the program cannot be started.
  ProcessTree(const Invocation& root, Path ledger);
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;
  ~ProcessTree();

  int root() const { return root_; }
  /// The root's wait(2) status, once it has ended.
  std::optional<int> exit_status();
  /// Sends a signal, or 0, to all that are left, and returns whether there were any.
  bool signal(int number);

 private:
  /// Returns whether this process still has children.
  bool reap();

  Path ledger_;
  int root_ = 0;
  std::optional<int> exit_status_;
};

/// The attempt in whose tree this process is, whatever its environment says.
std::optional<AttemptId> enclosing_attempt(const Path& ledger);

/// Returns once none of them runs. It waits for no child, so any thread may call it.
void kill_descendants(int ancestor);

/// Kills what is left of an attempt that has lost its supervisor: the processes that bear its mark,
/// their descendants, and the rest of the sessions that the worker or they began. One that is none
/// of these cannot be told from a stranger. `worker` is the pid that was launched, if one was.
void kill_orphans(const Path& attempt_folder, std::optional<int> worker);

}  // namespace meshledger::workers
