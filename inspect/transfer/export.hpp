#pragma once

#include "platform/formats/json/writer.hpp"
#include "platform/os/reporting.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::inspect {

/// The ledger in the shape of MeshFleet's export.
void write_export(sqlite::Database& database, const Sink& sink, const Progress& progress);

/// The whole timeline, with no cell that a spreadsheet would take for a formula.
void write_timeline_csv(sqlite::Database& database, const Sink& sink, const Progress& progress);

}  // namespace meshledger::inspect
