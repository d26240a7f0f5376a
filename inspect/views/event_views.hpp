#pragma once

#include <string>

#include "mesh/core/history.hpp"
#include "platform/formats/json/json.hpp"

namespace meshledger::inspect {

/// An event as a line of MeshFleet's event log: `{event, timestamp, …}`, under MeshFleet's name for
/// it where there is one. `history` supplies the fleet, and what came before.
JsonObject log_line_of(const mesh::History& history, const Event& event);

/// Those of the last `count` events, oldest first.
JsonArray last_log_lines(const eventlog::Snapshot& log, std::uint64_t count);

/// Such lines for people, and safe to print.
std::string text_of_log_lines(const JsonArray& lines);

}  // namespace meshledger::inspect
