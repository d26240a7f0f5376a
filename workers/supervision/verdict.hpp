#pragma once

#include <string>

#include "workers/runtimes/refusals.hpp"
#include "workers/supervision/run.hpp"

namespace meshledger::workers {

/// An attempt's outcome, and whether its task is worth another.
struct Verdict {
  AttemptEnded ending;
  /// It broke off before it had done anything, so running it again repeats nothing.
  bool may_repeat = false;
  ProviderRefusal refusal = ProviderRefusal::none;
  /// Of a usage limit, if the host gave it.
  std::optional<Time> reset_time{};
  /// For a run's task: its result if the attempt is complete, and otherwise what kept it from one.
  std::optional<TaskReport> report{};
  FailureKind fault = FailureKind::launch_failed;
  /// For work that has failed its tests or its review, and goes back to the worker.
  std::optional<RevisionRequested> revision{};
  /// Its host stopped at a limit that has been raised since it was started.
  bool has_outdated_limit = false;

  /// For an attempt whose worker never ran.
  static Verdict failure(const Assignment& assignment, const std::string& reason);
  static Verdict stopped(const Assignment& assignment, const Stop& stop);
  static Verdict stopped_before_launch(const Assignment& assignment, Stop stop);

  /// Puts a stop in place of the outcome, and keeps the evidence.
  void overrule(const Stop& stop);
  /// Makes a turn complete since it has its reply, or a review since it has its ballot. What became
  /// of the worker does not matter then.
  void accept_reply();
  /// Within MeshFleet's bounds, and without credentials.
  void warn(const std::string& code, const std::string& message);
};

/// A task is complete only on a clean exit, on the model that was asked for, with an answer and a
/// result that says done. A turn or a review has failed, until `accept_reply`. `directory` is the
/// worker's.
Verdict judge(const Assignment& assignment, const Runtime& runtime, const Path& directory, Run run);

}  // namespace meshledger::workers
