#pragma once

#include <functional>

#include "inspect/verify/report.hpp"
#include "projections/sqlite.hpp"

namespace meshledger::inspect {

/// Compares every row of the live projections with a replay of the same events, in constant
/// memory. It calls `heartbeat` between tables.
void audit_rows(sqlite::Database& live, sqlite::Database& replayed, Findings& caught,
                const std::function<void()>& heartbeat);

}  // namespace meshledger::inspect
