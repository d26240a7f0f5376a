#pragma once

#include "runtime/policy.hpp"
#include "runtime/supervision/assignment.hpp"

namespace meshledger::runtime {

/// The runtime that is to run the attempt. Throws, saying what to do, if it cannot.
const Runtime& runtime_for(const Assignment& assignment, const Policy& policy);

Briefing briefing_for(const Assignment& assignment, const Policy& policy, Path directory);

/// The worker's command and environment, without its descriptors.
Invocation invocation_of(const Runtime& runtime, const Briefing& briefing,
                         const Assignment& assignment);

}  // namespace meshledger::runtime
