#pragma once

#include <chrono>

#include "eventlog/log.hpp"

namespace meshledger::eventlog {

/// Wakes when any process appends to a log. It subscribes before it reads, so it misses nothing.
class Follower {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  /// `log` must outlive the follower.
  explicit Follower(const Log& log);

  /// Waits until the log has an event at `position`, or the deadline. Returns the log's end.
  Position wait_for(Position position, Deadline deadline) const;

 private:
  const Log& log_;
  Descriptor notifications_;
};

}  // namespace meshledger::eventlog
