#pragma once

#include "eventlog/log.hpp"
#include "platform/os/reporting.hpp"

namespace meshledger::workers {

/// Starts a detached `meshledger delegate` for each open delegation that has none, as far as there
/// is room. This also resumes a task whose delegate was killed. The thread must hold no Batch.
void start_delegates(eventlog::Log& log, const Path& program, const Warn& warn);

}  // namespace meshledger::workers
