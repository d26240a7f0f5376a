#pragma once

#include <optional>
#include <string>

#include "eventlog/log.hpp"
#include "runtime/process.hpp"

namespace meshledger::runtime {

/// Runs one attempt's worker to its end, and records the outcome. The calling process holds the
/// attempt's lock. `worker` gives the program and its arguments; the log gives the rest.
void supervise(eventlog::Log& log, const AttemptId& attempt, Invocation worker,
               const std::optional<std::string>& token);

}  // namespace meshledger::runtime
