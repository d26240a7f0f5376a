#pragma once

#include "bridges/web/views/views.hpp"
#include "mesh/landing/landing.hpp"

/// What several views show of a change's way to its target: tests, revisions, reviews and landings.
namespace meshledger::web {

/// The revision that the attempt was asked for, and its tests and reviews, with failing output.
JsonObject work_in(const mesh::History& history, const AttemptId& attempt);

/// The landing must have been read with its text. It has no test's output, so a report can hold it.
JsonObject json_of(const mesh::History& history, const mesh::Landing& landing);
/// Leaves out those that the history does not have yet.
JsonArray json_of_landings(const mesh::History& history, const std::vector<LandingId>& ids);

/// The newest rows of these kinds in the fleet's timeline, newest first.
JsonArray work_steps_in(sqlite::Database& database, const FleetId& fleet);

}  // namespace meshledger::web
