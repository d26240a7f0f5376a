#pragma once

#include <functional>
#include <optional>

#include "workers/supervision/watch.hpp"

namespace meshledger::workers {

/// What came of running a worker.
struct Run {
  /// Absent if it was stopped first.
  std::optional<int> exit_status{};
  std::optional<Stop> stop{};
  WorkerOutput worker_output{};
  OutputFile output{};
};

/// Runs a worker until it ends or must stop, and leaves none of its processes. `on_news` is called
/// with its pid when it has been launched, and again once its host has named its session.
Run run_worker(Invocation worker, const Runtime& runtime, const Assignment& assignment,
               Watch& watch, const std::function<void(int pid, const WorkerOutput&)>& on_news,
               const WorkerOutput::ToolListener& on_tool);

/// Runs a program that the attempt needs before or after its worker, and returns its wait(2)
/// status. Once the attempt is to stop the program has a moment to finish, and then this throws.
int run_step(const Invocation& step, const Assignment& assignment, Watch& watch);

}  // namespace meshledger::workers
