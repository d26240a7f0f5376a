#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mesh/history.hpp"

namespace meshledger::mesh {

constexpr bool is_live(AgentStatus status) {
  return status == AgentStatus::pending || status == AgentStatus::running;
}

/// Nothing if there is no such fleet.
std::optional<FleetStatus> status_of(const History& history, const FleetId& fleet);
AgentStatus status_of(const History& history, const AgentId& agent);

/// What a fleet comes to when its agents have ended so.
FleetStatus fleet_outcome(std::span<const AgentStatus> agents);

/// The fleet's agents in any status, oldest first, without `excluded`.
std::vector<AgentId> members_besides(const History& history, const FleetId& fleet,
                                     const AgentId& excluded);

/// The member of `fleet` whose id or role is the fewest edits from `name`.
std::optional<AgentSpawned> nearest_member(const History& history, const FleetId& fleet,
                                           const AgentId& name);

}  // namespace meshledger::mesh
