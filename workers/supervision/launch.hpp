#pragma once

#include "workers/supervision/watch.hpp"

namespace meshledger::workers {

/// The runtime that is to run the attempt. Throws, saying what to do, if it cannot.
const Runtime& runtime_for(const Assignment& assignment, const WorkerSettings& worker_settings);

LaunchContext launch_context_for(const Assignment& assignment,
                                 const WorkerSettings& worker_settings, Path directory);

/// Has the host answer the adapter's question, if it has one. Returns its words if it fails.
std::optional<std::string> precheck(const Runtime& runtime, const LaunchContext& launch,
                                    const Assignment& assignment, Watch& watch);

/// All must outlive the query.
HostQuery query_for(const Runtime& runtime, const LaunchContext& launch,
                    const Assignment& assignment, Watch& watch);

/// The worker's command and environment, without its descriptors.
Invocation invocation_of(const Runtime& runtime, const LaunchContext& launch,
                         const Assignment& assignment);

}  // namespace meshledger::workers
