#pragma once

#include <optional>

#include "mesh/messages/rules.hpp"

/// A lead is whoever spawned a fleet, or opened a run.
namespace meshledger::mesh {

/// The message that tells a joined lead that its fleet or run has ended. Nothing if that is still
/// running, or its lead is no joined agent. It holds no agent's words, so no redaction need find
/// it.
std::optional<Send> notice_of_end(const History& history, const FleetId& fleet);

}  // namespace meshledger::mesh
