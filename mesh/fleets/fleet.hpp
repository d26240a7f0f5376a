#pragma once

#include <optional>
#include <vector>

#include "mesh/history.hpp"

namespace meshledger::mesh {

constexpr bool is_live(AgentStatus status) {
  return status == AgentStatus::pending || status == AgentStatus::running;
}

/// Nothing if there is no such fleet.
std::optional<FleetStatus> status_of(const History& history, const FleetId& fleet);
AgentStatus status_of(const History& history, const AgentId& agent);

/// The status that the agent's fleet comes to if it ends so now. Nothing while others are at work.
std::optional<FleetStatus> fleet_outcome(const History& history, const AgentSpawned& agent,
                                         AgentStatus ending);

/// The agent, the worker that spawned it, and so on up.
std::vector<AgentId> lineage_of(const History& history, const AgentId& agent);
/// The agents that `agent` spawned, those that they spawned, and so on down.
std::vector<AgentId> descendants_of(const History& history, const AgentId& agent);

bool is_member(const History& history, const FleetId& fleet, const AgentId& agent);

/// The fleet's agents in any status, oldest first, without `excluded`.
std::vector<AgentId> members_besides(const History& history, const FleetId& fleet,
                                     const AgentId& excluded);

/// The member of `fleet` whose id or role is the fewest edits from `name`.
std::optional<AgentSpawned> nearest_member(const History& history, const FleetId& fleet,
                                           const AgentId& name);

}  // namespace meshledger::mesh
