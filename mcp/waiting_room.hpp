#pragma once

#include <cstddef>
#include <list>
#include <optional>

#include "eventlog/follower.hpp"
#include "mcp/request.hpp"

namespace meshledger::mcp {

/// The calls that wait for the log to change. They cost no thread: their desk's own polls
/// `descriptor` until `next_look`, and then calls `attend`.
class WaitingRoom {
 public:
  /// `services` must outlive the room.
  explicit WaitingRoom(const Services& services) : services_{services} {}

  /// Answers at once if the wait is already over.
  void add(Request request, Wait wait);
  std::size_t size() const { return waiters_.size(); }

  /// Negative while nobody waits.
  int descriptor() const { return follower_ && !waiters_.empty() ? follower_->descriptor() : -1; }
  Instant next_look() const;
  /// Answers those whose waits are over or cancelled. The thread must hold no Batch.
  void attend();

 private:
  struct Waiter {
    Request request;
    Wait wait;
    Progress progress;
    Instant since = Instant::clock::now();
    Instant due{};
    /// The end of the log on which `due` was worked out.
    std::optional<Position> seen{};
  };

  /// Returns whether the waiter has had its reply.
  bool settle(Waiter& waiter) const;
  void tick();

  const Services& services_;
  std::optional<eventlog::Follower> follower_;
  std::list<Waiter> waiters_;
  Instant next_tick_;
};

}  // namespace meshledger::mcp
