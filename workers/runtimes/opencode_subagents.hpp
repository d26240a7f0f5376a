#pragma once

#include "workers/runtimes/runtime.hpp"

namespace meshledger::workers::opencode {

/// Takes the usage of a `step-finish` part, and the denial in a `tool` part, of any session.
void count_step(const Json& part, WorkerOutput& worker_output);
bool note_denial(const Json& part, WorkerOutput& worker_output);

/// From when the rows of a session in OpenCode's database are this attempt's, in its milliseconds.
std::int64_t start_of_rows(const LaunchContext& launch, const WorkerOutput& worker_output);

/// OpenCode prints the events of the main session only. This adds what its subagents spent and were
/// denied in this attempt, from its database.
void add_subagents(const LaunchContext& launch, WorkerOutput& worker_output);

}  // namespace meshledger::workers::opencode
