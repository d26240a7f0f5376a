#pragma once

#include "eventlog/log.hpp"
#include "platform/os/environment.hpp"

namespace meshledger::workers {

/// Copies `daily_budget` from the project's file on the target into the log, where the rules can
/// read it. If git cannot say what the file holds, the last copy stands. Throws
/// std::invalid_argument for a mistake in the file. The thread must hold no Batch.
void copy_daily_budget(eventlog::Log& log, const Path& directory, const Environment& environment);

}  // namespace meshledger::workers
