#pragma once

#include <cstdint>
#include <optional>

#include "mesh/core/identity.hpp"
#include "mesh/discussions/discussion.hpp"

namespace meshledger::mesh {

/// How an agent is to be woken. The rules supply the attempt's agent, requester and turn.
struct WakeOptions {
  /// With the id, the host and the allowance.
  AttemptQueued attempt;
  std::uint32_t hourly_quota = 0;
  /// The operator has switched waking off.
  bool is_forbidden = false;
};

struct Ask {
  DiscussionId discussion;
  MessageId message;
  /// The first turn's, which no worker takes.
  AttemptId attempt;
  FleetId fleet;
  AgentId asker;
  AgentId peer;
  Text body;
  std::int64_t max_turns = 0;
  Duration timeout{};
  Duration turn_timeout{};
  bool escalates = false;
  /// Without it the question only waits in the peer's inbox.
  std::optional<WakeOptions> wake_options{};
};

struct WakeAgent {
  DiscussionId discussion;
  AgentId agent;
  MessageId expected_head;
  WakeOptions wake_options;
};

struct Reply {
  DiscussionId discussion;
  MessageId message;
  AttemptId attempt;
  AgentId agent;
  MessageId reply_to;
  MessageType type{};
  Text body;
  bool closes = false;
};

/// Opens a discussion between two members of one fleet.
Decision decide(const RuleContext& context, const Ask& command);

/// Reserves the next turn for the head's recipient, on the runtime and in the directory of its
/// task. While that attempt lives, waking it again decides nothing.
Decision decide(const RuleContext& context, const WakeAgent& command);

/// Each attempt replies once, to the head, before its deadline.
Decision decide(const RuleContext& context, const Reply& command);

/// The discussion, or the refusal to give for it.
Outcome<Discussion> find_discussion(const History& history, const DiscussionId& id);

}  // namespace meshledger::mesh
