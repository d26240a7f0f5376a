#pragma once

#include "mesh/core/history.hpp"
#include "platform/formats/json/json_fwd.hpp"

/// A graph as GoalMesh shows it.
namespace meshledger::inspect {

/// Until the graph has ended it lacks `terminalReason`, and its tasks may have other statuses.
JsonObject result_of(const mesh::History& history, const GraphId& id);

/// `result` with no more of each report than its status and the start of its summary, and the
/// start of each review's findings. If that is still too long, what passed is only counted.
JsonObject abridged(JsonObject result);

}  // namespace meshledger::inspect
