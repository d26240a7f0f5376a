#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/core/identity.hpp"

namespace meshledger::mesh {

struct Redact {
  std::vector<Position> events;
  Text reason;
  bool is_for_value = false;
};

/// What has yet to be told this event's text, as in "agent ID".
std::optional<std::string> reader_of(const History& history, const Body& body);

/// Only the operator may redact, and not a text that a worker or a lander has yet to be given.
/// Events with no text left are passed over.
Decision decide(const RuleContext& context, const Redact& command);

/// The events that hold the text of the message, council, agent, template, run, task, test run or
/// landing with this id.
std::vector<Position> events_of(const History& history, const std::string& id);

/// `events`, and the idempotency fingerprints that came with them, against which a guess at their
/// text could be tested.
std::vector<Position> with_fingerprints(const History& history, std::vector<Position> events);

/// Whether the attempt's files may repeat a text of its agent that was redacted, other than for
/// a value that was masked in them too.
bool is_redacted(const History& history, const AgentId& agent, const AttemptId& attempt);

}  // namespace meshledger::mesh
