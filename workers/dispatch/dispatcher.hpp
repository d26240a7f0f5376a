#pragma once

#include "eventlog/log.hpp"
#include "platform/os/reporting.hpp"

namespace meshledger::mesh {
struct QueuePlan;
}

namespace meshledger::workers {

/// Keeps the ledger's attempts moving. No daemon does, so every process does its share: when it
/// has queued an attempt, when it has ended one, and before it says how any are doing.
class Dispatcher {
 public:
  /// `supervisor` is the meshledger program. `log` must outlive the dispatcher.
  Dispatcher(eventlog::Log& log, Path supervisor, Warn warn)
      : log_{log}, supervisor_{std::move(supervisor)}, warn_{std::move(warn)} {}

  /// Records as interrupted the attempts that have lost their supervisors, takes the steps of runs
  /// that the clock has made due, and starts the attempts that have room, each under a detached
  /// supervisor, the delegates of remote tasks, and the landers. Reads come after this, so if the
  /// log cannot be written it only warns. The calling thread must hold no Batch.
  void advance() const;

  /// Leaves `advance` to a background dispatcher, for a commit that may yet reach this replica.
  void advance_later() const;

  /// The agents of those attempts that `advance` would find without a supervisor.
  std::vector<AgentId> unsupervised() const;

 private:
  using Start = std::pair<AttemptStarted, FileLock>;

  /// Nothing while a supervisor has it, once the attempt has ended, or if it is another host's.
  std::optional<FileLock> lock_left_by(const AttemptId& attempt) const;
  void reconcile() const;
  void keep_time() const;
  void hand_over(const AttemptStarted& attempt, const FileLock& lock) const;
  /// Returns whether there may be more to do.
  bool start_some() const;
  mesh::QueuePlan queue_plan_in(const eventlog::Snapshot& log) const;
  std::vector<Start> follow_queue_plan(eventlog::Batch& batch) const;

  eventlog::Log& log_;
  Path supervisor_;
  Warn warn_;
};

}  // namespace meshledger::workers
