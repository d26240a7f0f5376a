#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/landing.hpp"
#include "tests/support/runs.hpp"

namespace meshledger::testing {
namespace {

struct RevisionLedger : WorkLedger {
  std::optional<FleetStatus> status_of_fleet(const std::string& fleet) {
    return mesh::status_of(mesh::History{log().read()}, FleetId{fleet});
  }

  std::size_t automatic_revisions() {
    return mesh::automatic_revisions_of(mesh::History{log().read()}, AgentId{"a"});
  }

  Worker start_queued() {
    const auto queued = mesh::Present{log().read()}.all(mesh::keys::queued_attempts());
    return start(queued.at(0));
  }

  void check_clean() {
    CHECK(caught() == Checks{});
    CHECK(anomalies() == Checks{});
  }
};

TEST_CASE_METHOD(RevisionLedger, "a revision reopens an ended worker and its fleet") {
  const auto worker = start_author("a");
  CHECK(decide_as_operator(revision("a")) == "wrong_status");
  finish(worker, "c1");
  CHECK(decide_as_operator(revision("a")) == "RevisionRequested AttemptQueued FleetStatusChanged");
  CHECK(status_of_fleet("a-fleet") == FleetStatus::running);
  check_clean();

  decide(mesh::EndAttempt{.ending = failing(start_queued(), "c2")});
  CHECK(status_of_fleet("a-fleet") == FleetStatus::failed);
  check_clean();
}

TEST_CASE_METHOD(RevisionLedger, "only a writer in a worktree is revised, by its next attempt") {
  end(start_agents("f", {"plain"}).at(0), AgentStatus::complete);
  CHECK(decide_as_operator(revision("plain")) == "not_allowed");
  judge(start_review("review", "c1", 1).at(0), true);
  CHECK(decide_as_operator(revision("review0")) == "not_allowed");

  finish(start_author("a"), "c1");
  auto command = revision("a");
  SECTION("a number is skipped") { ++command.attempt.number; }
  SECTION("it is another agent's") { command.attempt.agent = AgentId{"plain"}; }
  SECTION("it is in another directory") { command.attempt.directory = "/elsewhere"; }
  CHECK(decide_as_operator(command) == "invalid_argument");
}

TEST_CASE_METHOD(RevisionLedger,
                 "a worker revises only its own children, and gives no other cause") {
  const auto workers = start_agents("f", {"lead", "stranger"});
  const auto child = new_author("f", "a", AgentId{"lead"});
  REQUIRE(decide(mesh::AttachAgent{child}, workers[0]) == "AgentSpawned AttemptQueued");
  const auto author = start(child.attempt);
  CHECK(decide(revision("a"), author) == "not_allowed");
  finish(author, "c1");

  CHECK(decide(revision("a"), workers[1]) == "not_allowed");
  CHECK(decide(revision("a", RevisionCause::conflict), workers[0]) == "not_allowed");
  auto merging = revision("a");
  merging.revision.merge = "tip";
  CHECK(decide_as_operator(merging) == "not_allowed");
  CHECK(decide(revision("a"), workers[0]) == "RevisionRequested AttemptQueued");
  check_clean();
}

TEST_CASE_METHOD(RevisionLedger, "a person's revision starts the count of automatic ones again") {
  const auto third = fail_and_revise(fail_and_revise(start_author("a"), "c1"), "c2");
  CHECK(automatic_revisions() == 2);
  CHECK(status_of_fleet("a-fleet") == FleetStatus::running);
  finish(third, "c3");
  decide_as_operator(revision("a"));
  CHECK(automatic_revisions() == 0);
  check_clean();
}

TEST_CASE_METHOD(RevisionLedger, "a revision follows at once only a failed check, and no stop") {
  const auto worker = start_author("a");
  const auto next = revision("a", RevisionCause::tests_failed);
  mesh::EndAttempt command{
      .ending = failing(worker, "c1"), .retry = next.attempt, .revision = next.revision};
  SECTION("its worker failed by itself") {
    command.ending.failure.reset();
    CHECK(decide(command) == "invalid_argument");
  }
  SECTION("it was cancelled") {
    decide_as_operator(mesh::StopAgents{{AgentId{"a"}}});
    CHECK(decide(command) == "AttemptEnded FleetStatusChanged");
  }
}

TEST_CASE_METHOD(RevisionLedger,
                 "a run's worker is revised after the run, which stays as it ended") {
  auto run = run_named("run");
  auto task = task_named("task", run.graph, 0);
  if (task.worker) task.worker->isolation = Isolation::worktree;
  run.graph.size = 2;
  run.tasks = {task, task_named("later", run.graph, 1)};
  decide_as_operator(run);
  const auto achieve = [&](const char* name) {
    const auto worker = start_queued();
    decide(mesh::ReportTask{{.task = TaskId{name},
                             .agent = AgentId{worker.id},
                             .report = TaskReport{.summary = Text::salted("done")}}});
    finish(worker, name);
    return worker.id;
  };
  const auto author = achieve("task");
  CHECK(decide_as_operator(revision(author)) == "tasks_active");
  achieve("later");

  CHECK(decide_as_operator(revision(author)) == "RevisionRequested AttemptQueued");
  check_clean();
  CHECK(decide(mesh::EndAttempt{.ending = failing(start_queued(), "c2")}) == "AttemptEnded");
  CHECK(status_of_fleet("run") == FleetStatus::complete);
  const auto status = call("orchestration_status", {{"run_id", "run"}});
  CHECK(at_pointer(status, "/tasks/0/tests/0/commit") == "task");
  CHECK(at_pointer(status, "/result/tasks/0/tests/0/status") == "passed");
  check_clean();
}

}  // namespace
}  // namespace meshledger::testing
