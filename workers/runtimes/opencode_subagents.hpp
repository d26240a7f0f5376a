#pragma once

#include "workers/runtimes/runtime.hpp"

namespace meshledger::workers::opencode {

/// For a `step-finish` part, and for the denial in a `tool` part, of any session.
Usage usage_of_step(const Json& part);
bool note_denial(const Json& part, WorkerOutput& worker_output);

/// From when the rows of a session in OpenCode's database are this attempt's, in its milliseconds.
std::int64_t start_of_rows(const LaunchContext& launch, const WorkerOutput& worker_output);

/// OpenCode prints the events of the main session only. This adds what its subagents spent and were
/// denied in this attempt, from its database. `launch` must outlive the poll.
UsagePoll follow_subagents(const LaunchContext& launch);

}  // namespace meshledger::workers::opencode
