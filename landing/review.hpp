#pragma once

#include <optional>
#include <string>
#include <vector>

#include "eventlog/log.hpp"
#include "mesh/core/history.hpp"
#include "workers/testing/flagged_files.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::landing {

/// All that reviewers are told besides the patch. None of it is the author's word.
struct ReviewOrder {
  Repository repository;
  /// A checkout of the repository, from which the reviewers' worktrees are made.
  Path directory;
  Change change;
  /// What the change was meant to do.
  std::string request;
  std::optional<TestRunId> tests;
  workers::FlaggedFiles flagged;
  /// The runtime of each reviewer.
  std::vector<std::string> runtimes;
  /// Absent if no worker wrote the change.
  std::optional<AgentId> author;
};

/// The runtimes of so many reviewers: those that the author was spawned to be reviewed on, else the
/// author's own, else `usual`.
std::vector<std::string> reviewers_for(const mesh::History& history,
                                       const std::optional<AgentId>& author, std::size_t count,
                                       const std::string& usual);

/// Queues the reviewers, each with a council of its own, and returns their fleet.
FleetId start_review(eventlog::Log& log, const workers::WorkerSettings& worker_settings,
                     const ReviewOrder& order);

/// The review that a worker was spawned with, of the work that it has just finished.
FleetId review_work(eventlog::Log& log, const workers::WorkerSettings& worker_settings,
                    const AgentSpawned& author, const WorktreeState& work,
                    const std::optional<TestRunId>& tests);

}  // namespace meshledger::landing
