#pragma once

#include <optional>
#include <string>

#include "eventlog/follower.hpp"
#include "schema/codec/handover.hpp"
#include "workers/supervision/assignment.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::workers {

/// Why an attempt must end before its worker has.
struct Stop {
  StoppedReason reason{};
  std::string message;
};

/// Sleeps until there is something for a supervisor to do, and looks out meanwhile for all that
/// can stop its attempt: a request in the log, a deadline, silence, or a signal.
class Watch {
 public:
  /// All must outlive the watch. From now on the watch receives this process's signals.
  Watch(const eventlog::Log& log, const Assignment& assignment,
        const WorkerSettings& worker_settings);

  /// The first reason that there has been.
  const std::optional<Stop>& stop() const { return stop_; }

  /// Returns when either stream has input, a child has ended, there is a new stop, or at `until`.
  /// It may also return for nothing.
  void wait(Instant until, int output = -1, int errors = -1);
  /// For a reason that only the caller can see.
  void stop_for(Stop stop) { stop_for(stop.reason, std::move(stop.message)); }
  /// Starts the count of silence again.
  void note_activity() { last_output_at_ = Instant::clock::now(); }

 private:
  void look();
  /// Reads them from the log, or as they were relayed once the log is a later release's.
  void read_controls();
  void read_log();
  void obey(const AttemptControls& controls);
  void read_signals();
  /// Time that the worker spent waiting in a call of ours was no silence.
  void discount_wait();
  void stop_for(StoppedReason reason, std::string message);
  Instant deadline() const;
  Instant task_deadline() const;
  Instant idle_deadline() const;

  const eventlog::Log& log_;
  const Assignment& assignment_;
  const WorkerSettings& worker_settings_;
  Descriptor signals_;
  /// Made after the first rest, which a brief worker never reaches.
  std::optional<eventlog::Follower> follower_;
  Position seen_;
  /// While the log is growing it is looked at after each rest, and only otherwise listened to.
  bool is_log_quiet_ = false;
  /// The log has been upgraded, so it is neither read nor listened to.
  bool is_outdated_ = false;
  Instant resting_until_;
  std::optional<Duration> timeout_;
  std::optional<Instant> last_output_at_;
  /// A worker that waits for the tasks that it nested has reason to be silent.
  bool is_parked_ = false;
  std::optional<Stop> stop_;
};

}  // namespace meshledger::workers
