#pragma once

#include <optional>
#include <vector>

#include "mesh/core/identity.hpp"

namespace meshledger::mesh {

/// A new agent, and the first attempt at its task.
struct Recruit {
  AgentSpawned agent;
  AttemptQueued attempt;
  /// What a premade agent's file says that it can do.
  std::optional<CapabilityRegistered> capability{};
};

struct SpawnFleet {
  FleetCreated fleet;
  std::vector<Recruit> recruits;
};

struct AttachAgent {
  Recruit recruit;
};

struct SetTimeout {
  FleetTimeoutSet setting;
};

struct Cancel {
  FleetId fleet;
  /// By default, all of the fleet's.
  std::optional<AgentId> agent{};
};

/// A fleet starts with at least one agent, or it would never end. A worker's recruits are its
/// children: no deeper than the limit, and with no more access than it has.
Decision decide(const Situation& situation, const SpawnFleet& command);

/// A running fleet takes another agent, and an abandoned one runs again with it.
Decision decide(const Situation& situation, const AttachAgent& command);

/// A worker may set the timeout only of a fleet that it spawned, and so never its own.
Decision decide(const Situation& situation, const SetTimeout& command);

/// Asks the agents, and all their descendants, to stop. A run's whole fleet is stopped by
/// cancelling the run, or its next tasks would start.
Decision decide(const Situation& situation, const Cancel& command);

/// Why a worker may not have this child.
std::optional<Refusal> objection_to_parenthood(const History& history, const AgentId& parent,
                                               const AgentSpawned& child);

/// The agents that a cancellation reaches.
std::vector<AgentId> reach_of(const History& history, const Cancel& command);

}  // namespace meshledger::mesh
