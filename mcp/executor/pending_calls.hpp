#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "eventlog/follower.hpp"
#include "mcp/executor/request.hpp"

namespace meshledger::mcp {

/// The calls that wait for the log to change. They cost no thread: the executor's thread polls
/// `descriptor` until `next_look`, and then calls `answer_due`.
class PendingCalls {
 public:
  /// `services` must outlive this object.
  explicit PendingCalls(const Services& services) : services_{services} {}

  /// Answers at once if the wait is already over.
  void add(Request request, Wait wait);
  std::size_t size() const { return waiters_.size(); }

  /// Calls `look` whenever the log may have grown, for as long as the result is kept.
  using Watch = std::shared_ptr<std::function<void()>>;
  Watch watch(std::function<void()> look);

  /// Negative while nobody waits or watches.
  int descriptor() const { return follower_ && is_occupied() ? follower_->descriptor() : -1; }
  Instant next_look() const;
  /// Answers those whose waits are over or cancelled. The thread must hold no Batch.
  void answer_due();

 private:
  struct Waiter {
    Request request;
    Wait wait;
    Instant since = Instant::clock::now();
    Instant due{};
    Instant next_tick{};
    /// The end of the log on which `due` was worked out.
    std::optional<Position> seen{};
    /// That of the worker who waits, which must not be taken for silent meanwhile.
    std::optional<AttemptId> attempt{};
  };

  /// Returns whether the waiter has had its reply.
  bool settle(Waiter& waiter) const;
  void tick(Waiter& waiter) const;
  void mark_as_waiting(const Waiter& waiter, Duration span) const;
  void follow();
  bool is_occupied() const { return !waiters_.empty() || !watches_.empty(); }

  const Services& services_;
  std::optional<eventlog::Follower> follower_;
  std::list<Waiter> waiters_;
  std::list<Watch::weak_type> watches_;
};

}  // namespace meshledger::mcp
