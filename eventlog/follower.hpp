#pragma once

#include "eventlog/log.hpp"

namespace meshledger::eventlog {

/// Wakes when any process, on any host, appends to a log. To miss nothing: `clear`, read the log,
/// poll `descriptor` for at most `poll_timeout`, and begin again.
class Follower {
 public:
  explicit Follower(const Log& log);

  int descriptor() const { return notifications_.number(); }
  Duration poll_timeout() const;
  void clear() const;

 private:
  Descriptor notifications_;
  bool is_subscribed_;
};

}  // namespace meshledger::eventlog
