#pragma once

#include <optional>

#include "workers/supervision/verdict.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::workers {

/// After a usage limit, adds to the verdict the hold on its runtime's queue. There is none if the
/// operator lists another runtime for failover, which the queue's tasks then go to in their turn.
void hold_queue(Verdict& verdict, const Assignment& assignment,
                const WorkerSettings& worker_settings, const eventlog::Snapshot& log, Time now);

/// The attempt that is to follow a failed one, if its task is worth another or a revision is
/// due. After a provider's
/// refusal that is on the next runtime that the operator lists for failover.
std::optional<AttemptQueued> retry_after(const Verdict& verdict, const Assignment& assignment,
                                         const WorkerSettings& worker_settings,
                                         const eventlog::Snapshot& log);

}  // namespace meshledger::workers
