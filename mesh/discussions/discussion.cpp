#include "mesh/discussions/discussion.hpp"

#include <algorithm>

namespace meshledger::mesh {
namespace {

Wake wake_of(const History& history, const AttemptQueued& attempt, const TurnSlot& slot,
             const std::vector<Fact<MessageSent>>& transcript) {
  Wake wake{.attempt = attempt.attempt, .agent = attempt.agent, .slot = slot};
  const auto reply = std::ranges::find_if(transcript, [&](const MessageSent& message) {
    return message.turn && message.turn->attempt == attempt.attempt;
  });
  if (reply != transcript.end()) {
    wake.state = WakeState::completed;
    wake.reply = reply->message;
  } else if (const auto ending = history.last(keys::ending(attempt.attempt))) {
    wake.state = state_after(*ending, ending->time, slot.deadline);
  } else if (history.has(keys::start(attempt.attempt))) {
    wake.state = WakeState::started;
  }
  return wake;
}

}  // namespace

WakeState state_after(const AttemptEnded& ending, Time time, Time deadline) {
  const bool is_late = time >= deadline || ending.stopped_reason == StoppedReason::timeout;
  return is_late ? WakeState::deadman : WakeState::failed;
}

std::optional<Discussion> Discussion::load(const History& history, const DiscussionId& id,
                                           Reading reading) {
  auto transcript = history.all(keys::turns(id), reading);
  // Only a forged log has other turns than these, and the verifier reports them.
  std::erase_if(transcript, [](const MessageSent& turn) { return turn.recipients.size() != 1; });
  const auto opening = transcript.empty() ? std::nullopt : transcript.front().turn;
  if (!opening || !opening->policy) return std::nullopt;

  std::vector<Wake> wakes;
  for (const auto& attempt : history.all(keys::wakes(id))) {
    if (attempt.turn) wakes.push_back(wake_of(history, attempt, *attempt.turn, transcript));
  }
  return Discussion{.id = id,
                    .policy = *opening->policy,
                    .transcript = std::move(transcript),
                    .wakes = std::move(wakes)};
}

std::uint32_t Discussion::turns_remaining() const {
  return policy.max_turns - std::min(policy.max_turns, turns_used());
}

const Wake* Discussion::wake(const AttemptId& attempt) const {
  const auto found = std::ranges::find(wakes, attempt, &Wake::attempt);
  return found == wakes.end() ? nullptr : &*found;
}

const Wake* Discussion::live_wake() const {
  return !wakes.empty() && wakes.back().is_live() ? &wakes.back() : nullptr;
}

DiscussionStatus Discussion::status(Time now) const {
  if (const auto& last = head().turn; last && last->closes) return DiscussionStatus::closed;
  if (const auto* live = live_wake()) {
    return now >= live->slot.deadline ? DiscussionStatus::deadman : DiscussionStatus::active;
  }
  if (!wakes.empty() && wakes.back().state == WakeState::deadman) return DiscussionStatus::deadman;
  if (now >= policy.deadline) return DiscussionStatus::expired;
  return turns_remaining() == 0 ? DiscussionStatus::exhausted : DiscussionStatus::open;
}

}  // namespace meshledger::mesh
