#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/landing/landing.hpp"
#include "platform/sqlite/sqlite.hpp"

/// Where landings are shown, and what they are called there.
namespace meshledger::projections {

/// The start of a commit's id.
std::string abbreviated(std::string_view commit);

/// As in "fix/retry onto main" or "agent 1f0c9a7e onto main". It holds no text that can be
/// redacted.
std::string title_of(const LandingQueued& terms);

/// The fleet in whose timeline a landing is shown: its agent's or its run's. A landing of a commit
/// has a timeline of its own, under its own id.
FleetId home_of(const mesh::History& history, const LandingQueued& terms);

/// The landings of a worker's work, oldest first.
std::vector<mesh::Landing> landings_with(const mesh::History& history, const AgentId& worker,
                                         Reading reading);

/// Those that are at home in the fleet, or have its id. Newest first.
std::vector<LandingId> landings_in(sqlite::Database& database, const FleetId& fleet,
                                   std::int64_t most);

}  // namespace meshledger::projections
