#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "platform/formats/json/json_fwd.hpp"
#include "projections/queries/agents.hpp"

/// The JSON of agents and of their results. It has MeshFleet's keys, and more.
namespace meshledger::inspect {

enum class Verbosity : std::uint8_t { full, summary };

JsonObject json_of(const projections::AgentDetail& agent, Verbosity verbosity);

/// What a fleet has delivered, and what it has lost. It counts all `workers`, and lists those
/// `shown`.
JsonObject results_of(const FleetId& fleet, const std::vector<projections::AgentDetail>& workers,
                      std::span<const projections::AgentDetail> shown);

}  // namespace meshledger::inspect
