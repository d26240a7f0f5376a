#include "mcp/executor/pending_calls.hpp"

#include <algorithm>

#include "schema/limits.hpp"
#include "workers/dispatch/wait_mark.hpp"

namespace meshledger::mcp {

void PendingCalls::add(Request request, Wait wait) {
  Waiter waiter{.request = std::move(request), .wait = std::move(wait)};
  if (settle(waiter)) return;

  if (const auto& key = waiter.request.key) {
    const auto start = mesh::History{services_.log.read()}.last(mesh::keys::holder(*key));
    if (start) waiter.attempt = start->attempt;
  }
  tick(waiter);
  follow();
  // What was appended before the subscription is found by this second look.
  if (!settle(waiter)) waiters_.push_back(std::move(waiter));
}

PendingCalls::Watch PendingCalls::watch(std::function<void()> look) {
  follow();
  auto watch = std::make_shared<std::function<void()>>(std::move(look));
  watches_.push_back(watch);
  return watch;
}

void PendingCalls::follow() {
  if (!follower_) follower_.emplace(services_.log);
}

Instant PendingCalls::next_look() const {
  if (!follower_ || !is_occupied()) return Instant::max();
  auto next = Instant::clock::now() + follower_->poll_timeout();
  for (const auto& waiter : waiters_) next = std::min({next, waiter.due, waiter.next_tick});
  return next;
}

void PendingCalls::answer_due() {
  if (!follower_ || !is_occupied()) return;
  follower_->clear();
  bool may_have_lost_workers = false;
  for (auto& waiter : waiters_) {
    if (Instant::clock::now() < waiter.next_tick) continue;
    tick(waiter);
    may_have_lost_workers |= waiter.wait.is_for_workers;
  }
  if (may_have_lost_workers) attempt([this] { services_.dispatcher.advance(); }, services_.warn);

  for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
    waiter = settle(*waiter) ? waiters_.erase(waiter) : std::next(waiter);
  }
  watches_.remove_if([](const Watch::weak_type& watch) { return watch.expired(); });
  for (const auto& watch : watches_) {
    if (const auto look = watch.lock()) attempt(*look, services_.warn);
  }
}

bool PendingCalls::settle(Waiter& waiter) const {
  const auto look = [&] {
    const auto log = services_.log.read();
    if (std::exchange(waiter.seen, log.end()) == log.end()) return;
    if (waiter.wait.news) waiter.wait.activity = waiter.wait.news(mesh::History{log});
    const auto now = services_.log.now();
    const auto left =
        std::clamp(waiter.wait.until(mesh::Present{log}), now, now + waiter.wait.longest) - now;
    waiter.due = std::min(Instant::clock::now() + left, waiter.since + waiter.wait.longest);
  };
  bool is_over = true;
  guarded(
      [&] {
        look();
        const bool is_cancelled = waiter.request.cancelled.stop_requested();
        is_over = is_cancelled || Instant::clock::now() >= waiter.due;
        if (is_cancelled && waiter.wait.on_cancel) waiter.wait.on_cancel();
        // Nobody is shown the reply to a cancelled call, so its mail must not count as seen.
        if (is_over) waiter.request.reply(is_cancelled ? JsonObject{} : waiter.wait.answer());
      },
      waiter.request.reply);
  if (is_over) mark_as_waiting(waiter, {});
  return is_over;
}

void PendingCalls::mark_as_waiting(const Waiter& waiter, Duration span) const {
  if (waiter.attempt)
    workers::mark_wait({services_.log.folder(), *waiter.attempt}, system_time() + span);
}

void PendingCalls::tick(Waiter& waiter) const {
  const auto now = Instant::clock::now();
  const auto& wait = waiter.wait;
  // All tick at the same moments, since every wake-up checks every waiting call.
  const auto period = wait.is_for_workers ? limits::wait_tick : limits::follow_poll;
  waiter.next_tick = now + (period * 3 / 2);
  waiter.next_tick -= waiter.next_tick.time_since_epoch() % period;
  mark_as_waiting(waiter, period * 2);
  const auto waited = std::min(std::chrono::floor<Duration>(now - waiter.since), wait.longest);
  const auto total = wait.longest == Wait::endless ? Duration{} : wait.longest;
  waiter.request.progress(wait.activity)(static_cast<std::uint64_t>(waited.count()),
                                         static_cast<std::uint64_t>(total.count()));
}

}  // namespace meshledger::mcp
