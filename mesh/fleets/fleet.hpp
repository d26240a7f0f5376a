#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/core/decision.hpp"
#include "mesh/core/history.hpp"

namespace meshledger::mesh {

constexpr bool is_live(AgentStatus status) {
  return status == AgentStatus::pending || status == AgentStatus::running;
}

/// Nothing if there is no such fleet.
std::optional<FleetStatus> status_of(const History& history, const FleetId& fleet);
AgentStatus status_of(const History& history, const AgentId& agent);

/// The status that the agent's fleet comes to if it ends so now. Nothing while others are at work,
/// and nothing ever for a named fleet, or for a run's.
std::optional<FleetStatus> fleet_outcome(const History& history, const AgentSpawned& agent,
                                         AgentStatus ending);

/// The agent, the worker that spawned it, and so on up.
std::vector<AgentId> lineage_of(const History& history, const AgentId& agent);
/// Whether a child of `agent` would be at most `depth_limit` deep.
bool may_spawn(const History& history, const AgentId& agent, std::uint32_t depth_limit);
/// The agents that `agent` spawned, those that they spawned, and so on down.
std::vector<AgentId> descendants_of(const History& history, const AgentId& agent);

/// Whether it is a fleet that agents join.
bool is_named(const History& history, const FleetId& fleet);
/// Whether it is a joined agent that is one no more.
bool has_left(const History& history, const AgentId& agent);
/// Whether a joined agent has neither left nor gone away with its session.
bool is_present(const History& history, const AgentId& agent);

/// Nothing unless the agent was spawned or has joined.
std::optional<FleetId> fleet_of(const History& history, const AgentId& agent);
/// What its peers call it: the name that it joined under, or else its id.
std::string called(const History& history, const AgentId& agent);

/// A worker in any status, or a joined agent that is present.
struct Member {
  AgentId agent;
  /// A joined agent's name, or a worker's role.
  std::string label;
};

bool is_member(const History& history, const FleetId& fleet, const AgentId& agent);
/// Those that are present, oldest first.
std::vector<Fact<AgentJoined>> joined_members_of(const History& history, const FleetId& fleet);
/// The joined agents and then the workers, each oldest first.
std::vector<Member> members_of(const History& history, const FleetId& fleet);
std::vector<AgentId> members_besides(const History& history, const FleetId& fleet,
                                     const AgentId& excluded);

/// The member of `fleet` whose id or label is the fewest edits from `name`.
std::optional<Member> nearest_member(const History& history, const FleetId& fleet,
                                     const AgentId& name);

std::optional<Refusal> check_fleet_capacity(const History& history, const FleetId& fleet,
                                            std::size_t newcomers);

}  // namespace meshledger::mesh
