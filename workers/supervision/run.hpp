#pragma once

#include <functional>
#include <optional>
#include <string>

#include "workers/budgets/budget_guard.hpp"
#include "workers/supervision/watch.hpp"

namespace meshledger::workers {

/// What came of running a worker.
struct Run {
  /// Absent if it was stopped first, or had said all that it had to.
  std::optional<int> exit_status{};
  std::optional<Stop> stop{};
  WorkerOutput worker_output{};
  OutputFile output{};
};

/// One launch of a worker, and those who follow it.
struct RunOrder {
  const Runtime& runtime;
  const LaunchContext& launch;
  Invocation worker;
  std::string prompt;
  PermissionAsker ask;
  /// Is called with its pid when it has been launched, and again once its host has named its
  /// session.
  std::function<void(int pid, const WorkerOutput&)> on_news;
  WorkerOutput::ToolListener on_tool;
};

/// Runs a worker until it ends or must stop, and leaves none of its processes.
Run run_worker(RunOrder order, const Assignment& assignment, Watch& watch, BudgetGuard& guard);

/// Runs a program that the attempt needs before or after its worker, and returns its wait(2)
/// status. Once the attempt is to stop the program has a moment to finish, and then this throws.
int run_step(const Invocation& step, const Assignment& assignment, Watch& watch);

}  // namespace meshledger::workers
