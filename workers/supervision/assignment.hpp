#pragma once

#include <algorithm>
#include <string>

#include "eventlog/log.hpp"
#include "mesh/runs/task.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/attempt_folder.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::workers {

/// What a supervisor knows of its attempt.
struct Assignment {
  /// Throws unless the attempt has been started.
  static Assignment load(const eventlog::Log& log, const AttemptId& attempt);

  AgentSpawned agent;
  mesh::Fact<AttemptQueued> attempt;
  mesh::Fact<AttemptStarted> start;
  /// When the first attempt at the agent's task started, or the first after a wait for its
  /// provider or after the agent had ended. Timeouts count from then.
  Time task_started_at;
  /// Why the attempt before this one failed, if this is a retry.
  std::string earlier_error;
  /// What the worker is to mend, if it has called its work done before, and how it left that work.
  std::optional<RevisionRequested> revision;
  std::optional<WorktreeState> earlier_work;
  /// A budget stopped it, since any revision, and it is to go on from there.
  bool is_resumed = false;
  /// The task of a run that this is an attempt at, and the sooner of its deadline and the run's.
  std::optional<mesh::Task> task;
  std::optional<Time> task_deadline;
  Path ledger;
  AttemptFolder folder;
  std::string token;
  std::vector<Secret> secrets;
  Instant loaded_at = Instant::clock::now();

  /// Whether its result is to be GoalMesh's report.
  bool is_for_goal() const { return task && task->is_of_goal(); }

  /// Whether it goes on in its earlier attempts' worktree and session.
  bool goes_on() const { return revision || is_resumed; }

  SecretMasker masker() const { return SecretMasker{secrets}; }

  /// When a time of the log's will come. Waits are timed from the attempt's start, so that setting
  /// the clock neither ends a worker nor keeps it going.
  Instant instant_of(Time time) const {
    return loaded_at +
           std::clamp(time - start.time, -limits::longest_timeout, limits::longest_timeout);
  }
};

}  // namespace meshledger::workers
