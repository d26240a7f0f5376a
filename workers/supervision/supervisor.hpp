#pragma once

#include "eventlog/log.hpp"
#include "platform/os/reporting.hpp"
#include "workers/supervision/acceptance.hpp"

namespace meshledger::workers {

/// Sees one attempt to its end, records the outcome, and starts whatever that frees. The calling
/// process holds the attempt's lock, and does nothing else.
///
/// If a later release upgrades the ledger meanwhile, the worker still runs to its end. This then
/// throws NewerLedger, and leaves the attempt's folder ready for that release's supervisor.
void supervise(eventlog::Log& log, const AttemptId& attempt, const WorkerSettings& worker_settings,
               const StartReview& start_review, const Warn& warn);

}  // namespace meshledger::workers
