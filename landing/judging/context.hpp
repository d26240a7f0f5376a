#pragma once

#include <optional>
#include <string>

#include "landing/judging/candidate.hpp"
#include "landing/target_policy.hpp"
#include "mesh/landing/landing.hpp"
#include "workers/testing/flagged_files.hpp"
#include "workers/testing/target.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::landing {

/// A landing's next move, and what is recorded in the same commit for it to wait for.
struct Step {
  LandingMoved move;
  std::optional<RevisionRequested> revision{};
  std::optional<mesh::OpenCouncil> council{};
};

/// What one check of a landing says. Nothing lets the landing go on to the next check.
using Stop = std::optional<Step>;

/// All that the checks of one step know, and what they have found so far.
struct Context {
  /// The first three must outlive the context. `queued` must have been read with its text.
  Context(eventlog::Log& its_log, const workers::WorkerSettings& settings,
          const mesh::Landing& queued, std::vector<Contribution> authors);

  eventlog::Log& log;
  const workers::WorkerSettings& worker_settings;
  const mesh::Landing& landing;
  const mesh::Fact<LandingQueued>& terms;
  CommitWriter writer;
  git::Commits commits;
  /// For a pull request, as the remote has it.
  workers::Target target;
  /// The defaults, if the target has no project's file.
  settings::Project project;
  std::optional<TargetPolicy> policy;
  /// What earlier steps and checks have found, as far as it still holds.
  LandingMoved state;
  workers::FlaggedFiles flagged;

  /// These two throw until the commit has been prepared.
  const git::CommitId& result() const;
  const Change& change() const;

  /// The one to whom the change goes back.
  std::optional<AgentId> last_author() const;
  /// If that author wrote only a part, the commit that it needs to see the whole.
  std::optional<git::CommitId> whole_for_author() const;
  /// The test run that a reviewer or a voter can go by.
  std::optional<TestRunId> tests_so_far() const;
  std::size_t reviews_so_far() const;
  /// What the change was meant to do.
  std::string request() const;

  /// Refuses the change.
  Step refusal(const Refusal& reason) const;
  /// The same, with what the user can do to mend it.
  Step refusal_to_mend(const Refusal& reason, const std::optional<AgentId>& author) const;

  struct Revision {
    RevisionCause cause;
    std::string instruction;
    std::optional<AgentId> author;
    std::optional<git::CommitId> merge;
  };
  /// Sends the change back, or refuses it if no worker wrote it, or no revision is left.
  Step send_back(const Refusal& reason, const Revision& revision) const;
};

}  // namespace meshledger::landing
