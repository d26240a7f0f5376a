#pragma once

#include <cstddef>

#include "eventlog/log.hpp"
#include "eventlog/reporting.hpp"
#include "inspect/verify/report.hpp"

namespace meshledger::inspect {

/// Recomputes a ledger's hashes and index, decides its commands again, replays it into scratch
/// tables and compares those with the projections. It repairs nothing, catches nothing up, and is
/// right while others write. The report keeps `most_kept` findings of each class, and counts all.
Report verify(const eventlog::Log& log, std::size_t most_kept, const Progress& progress);

}  // namespace meshledger::inspect
