#pragma once

#include "workers/supervision/watch.hpp"

namespace meshledger::workers {

/// The runtime that is to run the attempt. Throws, saying what to do, if it cannot.
const Runtime& runtime_for(const Assignment& assignment, const Policy& policy);

Briefing briefing_for(const Assignment& assignment, const Policy& policy, Path directory);

/// Has the host answer the adapter's question, if it has one. Returns its words if it fails.
std::optional<std::string> precheck(const Runtime& runtime, const Briefing& briefing,
                                    const Assignment& assignment, Watch& watch);

/// The worker's command and environment, without its descriptors.
Invocation invocation_of(const Runtime& runtime, const Briefing& briefing,
                         const Assignment& assignment);

}  // namespace meshledger::workers
