#include "mcp/waiting_room.hpp"

#include <algorithm>

#include "schema/limits.hpp"

namespace meshledger::mcp {

void WaitingRoom::add(Request request, Wait wait) {
  auto progress = request.progress(wait.activity);
  Waiter waiter{
      .request = std::move(request), .wait = std::move(wait), .progress = std::move(progress)};
  if (settle(waiter)) return;

  waiter.progress(0, static_cast<std::uint64_t>(waiter.wait.longest.count()));
  if (waiters_.empty()) next_tick_ = waiter.since + limits::wait_tick;
  if (!follower_) follower_.emplace(services_.log);
  // What was appended before the subscription is found by this second look.
  if (!settle(waiter)) waiters_.push_back(std::move(waiter));
}

Instant WaitingRoom::next_look() const {
  if (!follower_ || waiters_.empty()) return Instant::max();
  auto next = std::min(next_tick_, Instant::clock::now() + follower_->patience());
  for (const auto& waiter : waiters_) next = std::min(next, waiter.due);
  return next;
}

void WaitingRoom::attend() {
  if (!follower_ || waiters_.empty()) return;
  follower_->clear();
  if (Instant::clock::now() >= next_tick_) tick();
  for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
    waiter = settle(*waiter) ? waiters_.erase(waiter) : std::next(waiter);
  }
}

bool WaitingRoom::settle(Waiter& waiter) const {
  const auto look = [&] {
    const auto log = services_.log.read();
    if (std::exchange(waiter.seen, log.end()) == log.end()) return;
    const auto now = services_.log.now();
    const auto left =
        std::clamp(waiter.wait.until(mesh::History{log}), now, now + waiter.wait.longest) - now;
    waiter.due = std::min(Instant::clock::now() + left, waiter.since + waiter.wait.longest);
  };
  bool is_over = true;
  guarded(
      [&] {
        look();
        is_over = Instant::clock::now() >= waiter.due || waiter.request.cancelled.stop_requested();
        if (is_over) waiter.request.reply(waiter.wait.answer());
      },
      waiter.request.reply);
  return is_over;
}

void WaitingRoom::tick() {
  const auto now = Instant::clock::now();
  next_tick_ = now + limits::wait_tick;
  // A supervisor that is killed writes nothing that would wake us.
  attempt([this] { services_.dispatcher.advance(); }, services_.warn);
  for (const auto& waiter : waiters_) {
    const auto waited =
        std::min(std::chrono::floor<Duration>(now - waiter.since), waiter.wait.longest);
    waiter.progress(static_cast<std::uint64_t>(waited.count()),
                    static_cast<std::uint64_t>(waiter.wait.longest.count()));
  }
}

}  // namespace meshledger::mcp
