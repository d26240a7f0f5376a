#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "mesh/messages/rules.hpp"

/// A lead is whoever spawned a fleet, or opened a run.
namespace meshledger::mesh {

/// The lead's fleets and runs that `is_wanted`, newest first. It looks only so far back, and of
/// those that have ended it takes only the latest.
std::vector<Fact<FleetCreated>> fleets_led_by(
    const History& history, const AgentId& lead,
    const std::function<bool(const FleetCreated&)>& is_wanted);

/// The message that tells a joined lead that its fleet or run has ended. Nothing if that is still
/// running, or its lead is no joined agent. It holds no agent's words, so no redaction need find
/// it.
std::optional<Send> notice_of_end(const History& history, const FleetId& fleet);

}  // namespace meshledger::mesh
