#pragma once

#include "projections/sqlite.hpp"
#include "schema/events.hpp"

namespace meshledger::projections {

/// Puts one event into the tables. It reads no clock and no setting, and takes any event: one
/// that breaks the rules is for the verifier to report, and must not stop queries.
void project(sqlite::Database& database, const Event& event);

}  // namespace meshledger::projections
