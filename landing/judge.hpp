#pragma once

#include <optional>
#include <string>

#include "landing/candidate.hpp"
#include "landing/target_policy.hpp"
#include "mesh/landing/landing.hpp"
#include "workers/testing/flagged_files.hpp"
#include "workers/testing/target.hpp"
#include "workers/testing/tester.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::landing {

/// A landing's next move, and what is recorded in the same commit for it to wait for.
struct Step {
  LandingMoved move;
  std::optional<RevisionRequested> revision{};
  std::optional<mesh::OpenCouncil> council{};
};

/// Decides one step of a landing whose work is finished: it may move the target, must wait, or is
/// refused. On the way it writes commits, runs tests and starts reviewers, and moves no ref.
class Judge {
 public:
  /// All must outlive the judge. `landing` must have been read with its text.
  Judge(eventlog::Log& log, const workers::WorkerSettings& worker_settings,
        const mesh::Landing& landing, std::vector<Contribution> authors);

  Step next_step();

 private:
  /// Nothing if there is no reason to stop yet.
  using Stop = std::optional<Step>;

  Stop check_caller() const;
  Stop hear_people() const;
  Stop hear_reviewers() const;
  Stop check_base() const;
  Stop prepare();
  Stop test();
  Stop ask_reviewers();
  Stop ask_people();
  mesh::OpenCouncil proposal() const;
  Stop check_flags() const;
  Stop ask_gate() const;

  Step refusal(const Refusal& reason) const;
  /// Sends the change back to an author, or refuses it if it has none, or no revision is left.
  Step send_back(RevisionCause cause, const Refusal& reason, const std::string& instruction,
                 const std::optional<AgentId>& author,
                 const std::optional<git::CommitId>& merge) const;
  Step send_back(const Conflict& conflict) const;

  const LandingQueued& terms() const { return landing_.terms; }
  const git::CommitId& result() const;
  const Change& change() const;
  settings::Strategy strategy() const;
  std::optional<workers::Tester> tester() const;
  workers::Tester::Observer observer() const;
  std::optional<AgentId> last_author() const;
  /// What an author of a part must have, to see the change whole.
  std::optional<git::CommitId> whole_for_author() const;
  /// The test run that a reviewer or a voter can go by.
  std::optional<TestRunId> tests_so_far() const;
  std::size_t reviews_so_far() const;
  std::string request() const;

  eventlog::Log& log_;
  const workers::WorkerSettings& worker_settings_;
  const mesh::Landing& landing_;
  CommitWriter writer_;
  git::Commits commits_;
  workers::Target target_;
  settings::Project project_;
  std::optional<TargetPolicy> policy_;
  /// What is known so far, and still holds.
  LandingMoved state_;
  workers::FlaggedFiles flagged_;
};

}  // namespace meshledger::landing
