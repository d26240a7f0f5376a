#pragma once

#include "eventlog/log.hpp"
#include "eventlog/reporting.hpp"
#include "runtime/policy.hpp"

namespace meshledger::runtime {

/// Sees one attempt to its end, records the outcome, and starts whatever that frees. The calling
/// process holds the attempt's lock, and does nothing else.
void supervise(eventlog::Log& log, const AttemptId& attempt, const Policy& policy,
               const Warn& warn);

}  // namespace meshledger::runtime
