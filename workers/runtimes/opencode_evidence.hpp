#pragma once

#include <string>
#include <string_view>

#include "workers/runtimes/runtime.hpp"

/// OpenCode's events do not say which agent and model it ran, and it exits 0 on an agent that it
/// does not know. Its log, its banner and its database do say.
namespace meshledger::workers::opencode {

/// The model as `--model` must name it, where the operator reaches all through one provider.
std::string with_namespace(const Environment& environment, const std::string& model);

void parse_log(std::string_view line, WorkerOutput& worker_output);

/// Adds what the database knows, and doubts a run whose evidence does not hold together.
void check_evidence(const LaunchContext& launch, WorkerOutput& worker_output);

}  // namespace meshledger::workers::opencode
