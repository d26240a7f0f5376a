#pragma once

#include "eventlog/snapshot.hpp"
#include "projections/sqlite.hpp"

namespace meshledger::projections {

/// Puts one event of `log` into the tables. It reads no clock and no setting, and takes any event:
/// one that breaks the rules is for the verifier to report, and must not stop queries.
void project(sqlite::Database& database, const eventlog::Snapshot& log, const Event& event);

}  // namespace meshledger::projections
