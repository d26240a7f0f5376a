#pragma once

#include <string>
#include <vector>

#include "mesh/attempts/rules.hpp"
#include "mesh/councils/rules.hpp"
#include "mesh/landing/rules.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/testing/rules.hpp"
#include "tests/support/ledger.hpp"

/// A change's way to its target, with no git and no process: a commit is any word.
namespace meshledger::testing {

/// An agent that writes in a worktree.
mesh::NewAgent new_author(const std::string& fleet, const std::string& name,
                          const std::optional<AgentId>& parent = std::nullopt);

/// Its patch depends only on `work`, as that of a rebased commit does.
Change change_named(const std::string& commit, const std::string& work);

/// A test that printed "NAME says so".
TestResult result_named(const std::string& name, bool passes);
TestsRan sealed(const LedgerId& ledger, TestsRan run);
/// A sealed run of one test, called "unit".
TestsRan run_on(const LedgerId& ledger, const std::string& commit, bool passes,
                const std::optional<AgentId>& agent = std::nullopt);

/// Of an attempt that is complete on this commit.
AttemptEnded ending_on(const AttemptId& attempt, const AgentId& agent, const std::string& commit);
mesh::Revise revision_of(const mesh::History& history, const AgentId& agent,
                         RevisionCause cause = RevisionCause::requested);

/// A reviewer whose council has its name too.
mesh::NewAgent new_reviewer(const std::string& fleet, const std::string& name);
mesh::OpenCouncil review_council_of(const AgentSpawned& reviewer, const Change& change);
/// For people, with a quorum of one, in a fleet that has the landing's id.
mesh::OpenCouncil approval_council(const std::string& name, const LandingId& landing,
                                   const Change& change, const std::vector<AgentId>& voters);

/// It has no source yet.
LandingQueued landing_named(const std::string& name, const std::string& target = "main");

struct WorkLedger : Ledger {
  /// Alone in the fleet "NAME-fleet", and running.
  Worker start_author(const std::string& name);
  /// Records a run of the tests.
  TestRunId record_tests(const std::string& commit, bool passes,
                         const std::optional<AgentId>& agent = std::nullopt);
  /// Ends the worker as complete, with tests that passed.
  void finish(const Worker& worker, const std::string& commit);
  /// An ending after which its tests have failed.
  AttemptEnded failing(const Worker& worker, const std::string& commit);
  /// Ends the worker so, and starts the revision that follows.
  Worker fail_and_revise(const Worker& worker, const std::string& commit);
  mesh::Revise revision(const std::string& agent, RevisionCause cause = RevisionCause::requested);

  /// Starts reviewers that are called "FLEET0", "FLEET1" and so on.
  std::vector<Worker> start_review(const std::string& fleet, const std::string& commit, int count);
  /// Signs its ballot, and ends it.
  void judge(const Worker& reviewer, bool approve, const std::string& findings = "findings");

  mesh::Landing landing(const std::string& name);
  /// Queues the landing of an agent, as the operator. Returns what `decide` does.
  std::string queue(const std::string& name, const std::string& agent,
                    const std::string& target = "main");
  /// A move of the landing with its agent's work merged, and the result tested.
  LandingMoved prepared(const std::string& name, LandingStage stage);
  /// Opens the council "NAME-council" for the person "ada", and waits for it.
  void await_approval(const std::string& name);
  void land(const std::string& name);
};

}  // namespace meshledger::testing
