#pragma once

#include "inspect/meshfleet/records.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::inspect {

/// Each run as one record, which holds its patches, its graphs, and its tasks with their reports.
void for_each_run(sqlite::Database& database, const Records::Visit& visit);

}  // namespace meshledger::inspect
