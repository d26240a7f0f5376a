#pragma once

#include <functional>
#include <optional>

#include "workers/supervision/verdict.hpp"
#include "workers/testing/target.hpp"
#include "workers/testing/tester.hpp"
#include "workers/worktrees/worktree.hpp"

namespace meshledger::workers {

/// Queues the reviewers of an agent's work, and returns their fleet.
using StartReview = std::function<FleetId(const AgentSpawned& author, const WorktreeState& work,
                                          const std::optional<TestRunId>& tests)>;

/// What stands between a worker's word that it is done, and `complete`: the project's tests on its
/// commit, and then its reviewers.
class Acceptance {
 public:
  /// All must outlive this. The agent works in a worktree. `report` is told of each long step, for
  /// whoever follows the attempt's output.
  Acceptance(eventlog::Log& log, const Assignment& assignment,
             const WorkerSettings& worker_settings, Watch& watch, const Warn& report)
      : log_{log},
        assignment_{assignment},
        worker_settings_{worker_settings},
        watch_{watch},
        report_{report} {}

  /// Runs the project's setup. Throws if that fails, or if the tests could not be run later, so
  /// that no model is paid for work that cannot be accepted.
  void prepare(const Worktree& worktree);

  /// Fails a complete verdict whose commit does not pass, and asks for a revision if one is left.
  void judge(Verdict& verdict, const StartReview& start_review);

 private:
  /// The target's, as it was when first asked for.
  const settings::Project& project();
  Tester tester();
  Tester::Observer observer() const;
  /// Keeps the watch and the alerts from taking a worker for stuck while its work is checked.
  void excuse_silence() const;

  void test(const WorktreeState& work, Verdict& verdict);
  /// The tests where the worker began, which are run once for all its revisions.
  TestsRan run_on_base(const WorktreeState& work);
  void review(const WorktreeState& work, Verdict& verdict, const StartReview& start_review);
  void await(const FleetId& review) const;

  void fail(Verdict& verdict, FailureKind kind, const std::string& reason) const;
  void send_back(Verdict& verdict, RevisionCause cause, std::string note, std::size_t most) const;

  eventlog::Log& log_;
  const Assignment& assignment_;
  const WorkerSettings& worker_settings_;
  Watch& watch_;
  const Warn& report_;
  std::optional<settings::Project> project_;
};

}  // namespace meshledger::workers
