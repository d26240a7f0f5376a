#pragma once

#include "eventlog/log.hpp"

namespace meshledger::eventlog {

/// Wakes when any process appends to a log. It subscribes before it reads, so it misses nothing.
class Follower {
 public:
  /// `log` must outlive the follower.
  explicit Follower(const Log& log);

  /// Waits until the log has an event at `position`, or the deadline. Returns the log's end.
  Position wait_for(Position position, Instant deadline) const;

  // For one who waits on other things too: poll for at most `patience`, `clear`, then read.

  int descriptor() const { return notifications_.number(); }
  Duration patience() const;
  void clear() const;

 private:
  const Log& log_;
  Descriptor notifications_;
  bool is_subscribed_;
};

}  // namespace meshledger::eventlog
