#pragma once

#include <optional>

#include "mesh/core/identity.hpp"

/// Agents that people start themselves, and that meet in a fleet with a name.
namespace meshledger::mesh {

struct Join {
  /// Unless the fleet is there already.
  std::optional<FleetCreated> new_fleet{};
  AgentJoined member;
};

struct Leave {
  AgentId agent;
};

/// A name has one holder at a time, for whom joining again changes the role at most. A worker
/// cannot join, or it would slip the limits that it was spawned under.
Decision decide(const RuleContext& context, const Join& command);

/// Ends the agent's token and its claims, and frees its name.
Decision decide(const RuleContext& context, const Leave& command);

}  // namespace meshledger::mesh
