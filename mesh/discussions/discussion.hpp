#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mesh/core/history.hpp"

namespace meshledger::mesh {

/// An attempt at one turn.
struct Wake {
  AttemptId attempt;
  AgentId agent;
  TurnSlot slot;
  /// As recorded. One that is live past its deadline makes the discussion's status deadman.
  WakeState state{};
  std::optional<MessageId> reply{};

  bool is_live() const { return state == WakeState::reserved || state == WakeState::started; }
};

/// What becomes of a wake whose attempt ends at `time`, without a reply.
WakeState state_after(const AttemptEnded& ending, Time time, Time deadline);

/// A bounded exchange between two agents. Its first message asks; each later one is the reply
/// of a worker that was woken for it. A turn is spent when it is reserved, even if it fails.
struct Discussion {
  DiscussionId id;
  DiscussionPolicy policy;
  /// Never empty, and each has one recipient.
  std::vector<Fact<MessageSent>> transcript;
  std::vector<Wake> wakes;

  static std::optional<Discussion> load(const History& history, const DiscussionId& id,
                                        Reading reading = Reading::typed_fields);

  const MessageSent& root() const { return transcript.front(); }
  /// The message that waits for a reply.
  const MessageSent& head() const { return transcript.back(); }
  /// The asker, then the peer.
  std::vector<AgentId> participants() const { return {root().sender, root().recipients.front()}; }

  std::uint32_t turns_used() const { return static_cast<std::uint32_t>(1 + wakes.size()); }
  std::uint32_t turns_remaining() const;
  /// Whether a person is called for when this turn is over and has not closed the discussion.
  bool escalates_after(std::uint32_t turn) const {
    return policy.escalates && turn == policy.max_turns;
  }

  /// Null if there is none.
  const Wake* wake(const AttemptId& attempt) const;
  const Wake* live_wake() const;

  DiscussionStatus status(Time now) const;
};

}  // namespace meshledger::mesh
