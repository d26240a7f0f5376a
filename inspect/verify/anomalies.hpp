#pragma once

#include "inspect/verify/report.hpp"
#include "projections/sqlite.hpp"

namespace meshledger::inspect {

/// Looks in a replay of the whole log for what the rules allow and an auditor should still know.
/// The checks have MeshFleet's ids and subjects.
void find_anomalies(sqlite::Database& replayed, Findings& anomalies);

}  // namespace meshledger::inspect
