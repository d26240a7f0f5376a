#pragma once

#include <string>

#include "workers/runtimes/runtime.hpp"
#include "workers/supervision/assignment.hpp"

namespace meshledger::workers {

/// What a worker reads: its task, revision, review or turn, who it and its peers are, and how to
/// report.
std::string prompt_for(const Assignment& assignment, const Runtime& runtime,
                       const LaunchContext& launch, const mesh::History& history);

}  // namespace meshledger::workers
