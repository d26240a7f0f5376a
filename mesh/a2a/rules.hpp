#pragma once

#include <cstdint>
#include <optional>

#include "mesh/core/identity.hpp"

/// The tasks that callers send by A2A. Each is a fleet of one worker, and has that worker's fate.
namespace meshledger::mesh {

struct A2aTask {
  enum class State : std::uint8_t { submitted, working, completed, failed, cancelled };

  /// Its first message, without the text.
  Fact<A2aMessageReceived> opening;
  AgentId worker;
  State state{};
  /// When it came to that state.
  Time since;

  static std::optional<A2aTask> load(const History& history, const FleetId& id);

  const FleetId& id() const { return opening.task; }
  bool has_ended() const { return state > State::working; }
};

struct ReceiveA2aMessage {
  A2aMessageReceived message;
  /// What was decided to take it to a worker: a new fleet, or a message to the one that it has.
  Decision delivery;
};

/// Only the operator's token reaches the A2A routes. A later message goes to a task that has not
/// ended, under that task's addressee and context.
Decision decide(const RuleContext& context, const ReceiveA2aMessage& command);

}  // namespace meshledger::mesh
