#pragma once

#include <cstdint>
#include <vector>

#include "inspect/json.hpp"
#include "projections/agents.hpp"

/// The JSON of agents and of their results. It has MeshFleet's keys, and more.
namespace meshledger::inspect {

enum class Verbosity : std::uint8_t { full, summary };

JsonObject json_of(const projections::AgentDetail& agent, Verbosity verbosity);

/// What a fleet has delivered, and what it has lost.
JsonObject results_of(const FleetId& fleet, const std::vector<projections::AgentDetail>& agents);

}  // namespace meshledger::inspect
