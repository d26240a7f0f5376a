#pragma once

#include <optional>
#include <vector>

#include "mesh/core/command_context.hpp"

namespace meshledger::mesh {

/// A new agent, and the first attempt at its task.
struct NewAgent {
  AgentSpawned agent;
  AttemptQueued attempt;
  /// What a premade agent's file says that it can do.
  std::optional<CapabilityRegistered> capability{};
};

struct SpawnFleet {
  FleetCreated fleet;
  std::vector<NewAgent> new_agents;
};

struct AttachAgent {
  NewAgent new_agent;
};

struct SetTimeout {
  FleetTimeoutSet setting;
};

struct Cancel {
  FleetId fleet;
  /// By default, all of the fleet's.
  std::optional<AgentId> agent{};
};

/// A fleet starts with at least one agent, or it would never end. A worker's new agents are its
/// children: no deeper than the limit, and with no more access than it has.
Decision decide(const RuleContext& context, const SpawnFleet& command);

/// A running fleet takes another agent, and an abandoned one runs again with it.
Decision decide(const RuleContext& context, const AttachAgent& command);

/// A worker may set the timeout only of a fleet that it spawned, and so never its own.
Decision decide(const RuleContext& context, const SetTimeout& command);

/// Asks the agents, and all their descendants, to stop. A run's whole fleet is stopped by
/// cancelling the run, or its next tasks would start.
Decision decide(const CommandContext& context, const Cancel& command);

/// Why a worker may not have this child.
std::optional<Refusal> check_child(const History& history, const AgentId& parent,
                                   const AgentSpawned& child);

/// The agents that a cancellation reaches.
std::vector<AgentId> agents_to_cancel(const History& history, const Cancel& command);

}  // namespace meshledger::mesh
