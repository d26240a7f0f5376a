#pragma once

#include <optional>
#include <string>

#include "workers/supervision/verdict.hpp"

namespace meshledger::workers {

/// Runs an attempt's worker in a directory that is ready for it, and judges how that went.
class WorkerLauncher {
 public:
  /// All must outlive it.
  WorkerLauncher(eventlog::Log& log, const Assignment& assignment,
                 const WorkerSettings& worker_settings, Watch& watch, const Warn& warn)
      : log_{log},
        assignment_{assignment},
        worker_settings_{worker_settings},
        watch_{watch},
        warn_{warn},
        guard_{log, assignment, worker_settings.environment, warn} {}

  /// Stops the attempt if a budget is exhausted, and throws if one cannot be enforced. It comes
  /// before the directory is made ready, which can take long.
  void check_budgets(const Runtime& runtime);

  Verdict work(const Runtime& runtime, Path directory);

  /// The host's, once it has named it.
  const std::optional<std::string>& session() const { return session_; }

 private:
  Run run_in_session(const Runtime& runtime, const LaunchContext& launch);
  Run run_once(const Runtime& runtime, const LaunchContext& launch);
  /// Returns whether the stop is by a limit that no longer holds.
  bool attribute_stop(Run& run);
  bool was_stopped_by_scheduler() const;
  void report_news(int pid, const WorkerOutput& worker_output);

  eventlog::Log& log_;
  const Assignment& assignment_;
  const WorkerSettings& worker_settings_;
  Watch& watch_;
  const Warn& warn_;
  BudgetGuard guard_;
  std::optional<std::string> session_;
};

}  // namespace meshledger::workers
