#pragma once

#include <stop_token>

#include "inspect/verify/report.hpp"
#include "projections/store/tables.hpp"

namespace meshledger::inspect {

/// Compares every row of a live table with a replay of the same events, in constant memory.
void audit_rows(sqlite::Database& live, sqlite::Database& replayed, const projections::Table& table,
                Findings& caught, const std::stop_token& stop);

}  // namespace meshledger::inspect
