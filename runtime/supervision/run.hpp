#pragma once

#include <functional>
#include <optional>

#include "runtime/supervision/watch.hpp"

namespace meshledger::runtime {

/// What came of running a worker.
struct Run {
  /// Absent if it was stopped first.
  std::optional<int> exit_status{};
  std::optional<Stop> stop{};
  Testimony testimony{};
  OutputFile output{};
};

/// Runs a worker until it ends or must stop, and leaves none of its processes. `on_news` is called
/// with its pid when it has been launched, and again once its host has named its session.
Run run_worker(Invocation worker, const Runtime& runtime, const Assignment& assignment,
               Watch& watch, const std::function<void(int pid, const Testimony&)>& on_news);

/// Runs a step of the preparation, which can be stopped like the worker. Throws if it fails.
void run_step(Invocation step, const Assignment& assignment, Watch& watch);

}  // namespace meshledger::runtime
