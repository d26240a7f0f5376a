#include <fmt/ranges.h>

#include "inspect/views/event_views.hpp"
#include "inspect/views/runs/results.hpp"
#include "mcp/status/alerts.hpp"
#include "mcp/tools/page.hpp"
#include "mesh/redaction/rules.hpp"
#include "projections/queries/timeline.hpp"
#include "schema/limits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/landing.hpp"

namespace meshledger::testing {
namespace {

struct WorkViewLedger : WorkLedger {
  Json results() { return call("collect_results", {{"fleet_id", "a-fleet"}}); }
  std::string rows() { return fmt::to_string(fmt::join(dump(), "\n")); }

  Names steps(const projections::TimelineWindow& window) {
    Names names;
    for (const auto& row : store().ask(projections::timeline, window)) {
      if (row.is_on_work())
        names.push_back(fmt::format("{} {}", row.kind, row.action.value_or("")));
    }
    return names;
  }

  Names problems(const mesh::Scope& scope = {}) {
    Names names;
    for (const auto& concern : store().ask(mcp::alerts_of, log(), scope).concerns)
      names.push_back(fmt::format("{} {}", concern.kind_name(), concern.subject));
    return names;
  }

  std::string redact_id(const std::string& id) {
    const auto events = mesh::events_of(mesh::History{log().read()}, id);
    return redact(events);
  }

  void refuse_landing(const std::string& name, const TestRunId& tests) {
    decide(mesh::MoveLanding{{.landing = LandingId{name},
                              .stage = LandingStage::refused,
                              .tests = tests,
                              .code = "tests_failed",
                              .note = Text::salted("quoted output")}});
  }
};

TEST_CASE_METHOD(WorkViewLedger,
                 "a worker whose tests fail is lost, though it called its task done") {
  auto ending = failing(fail_and_revise(start_author("a"), "c1"), "c2");
  ending.base_tests = record_tests("base", false, AgentId{"a"});
  decide(mesh::EndAttempt{.ending = ending});

  const auto collected = results();
  CHECK(collected.at("delivered") == 0);
  CHECK(collected.at("degraded_agents") == json("[]"));
  CHECK(at_pointer(collected, "/lost_agents/0/meaning") == "Its work did not pass the tests.");
  const auto status = call("fleet_status", {{"fleet_id", "a-fleet"}});
  for (const auto& agent : {at_pointer(collected, "/results/0"), at_pointer(status, "/agents/0")}) {
    CHECK(agent.at("tests") == json(R"([{"name": "unit", "status": "failed", "exit_code": 1,
                                         "duration_ms": 5, "commit": "c2", "tree": "c2-tree"}])"));
    CHECK(agent.at("failure") == "tests_failed");
    CHECK(agent.at("failing_on_base") == json(R"(["unit"])"));
    CHECK(agent.at("revisions") == 1);
  }
  CHECK(at_pointer(status, "/agents/0/retry_count") == 0);
}

TEST_CASE_METHOD(WorkViewLedger, "a result that must be cut keeps each verdict, and what failed") {
  const auto worker = start_author("a");
  auto run = run_on(LedgerId{}, "c1", true);
  run.results.resize(limits::tests_per_project - 1, result_named(std::string(200, 'n'), true));
  run.results.push_back(result_named("last", false));
  decide(mesh::RecordTests{.run = sealed(mesh::History{log().read()}.ledger(), run)});
  const auto reviewers = start_review("r", "c1", 3);
  judge(reviewers[0], false, std::string(60'000, 'x'));
  judge(reviewers[1], true, std::string(60'000, 'y'));
  end(reviewers[2], AgentStatus::failed);
  auto ending = failing(worker, "c1");
  ending.tests = run.id;
  ending.review = FleetId{"r"};
  decide(mesh::EndAttempt{.ending = ending});

  const auto collected = results();
  CHECK(mcp::weight_of(collected) <= limits::results_bytes);
  const auto& result = at_pointer(collected, "/results/0");
  CHECK(at_pointer(result, "/tests/0/name") == "last");
  CHECK(result.at("tests_truncated") == true);
  CHECK(at_pointer(result, "/reviews/0/verdict") == "declined");
  CHECK(at_pointer(result, "/reviews/1/verdict") == "approved");
  CHECK(at_pointer(result, "/reviews/2/verdict") == "none");
}

TEST_CASE("a goal's result that is too long counts the tests that passed, and lists the others") {
  JsonArray tests(200, object_of({{"name", std::string(300, 'n')}, {"status", "passed"}}));
  tests.emplace_back(object_of({{"name", "lint"}, {"status", "failed"}}));
  const Json shown =
      inspect::abridged(object_of({{"tasks", JsonArray{Json(object_of({{"tests", tests}}))}}}));
  CHECK(at_pointer(shown, "/tasks/0") ==
        json(R"({"tests": [{"name": "lint", "status": "failed"}], "passed_tests_left_out": 200})"));
}

TEST_CASE_METHOD(WorkViewLedger,
                 "the event log calls a revision no retry, and keeps what it said") {
  finish(fail_and_revise(start_author("a"), "c1"), "c2");
  decide_as_operator(revision("a"));
  Names entries;
  for (const auto& line : inspect::last_log_lines(log().read(), 13)) {
    entries.push_back(str(line.at("event")));
    CHECK(line.at("fleet_id") == "a-fleet");
  }
  CHECK(entries == Names{"tests_ran", "repository_noted", "attempt_ended", "revision_requested",
                         "attempt_queued", "attempt_started", "tests_ran", "repository_noted",
                         "agent_completed", "fleet_reconciled", "revision_requested",
                         "attempt_queued", "fleet_reconciled"});
}

TEST_CASE_METHOD(WorkViewLedger, "the timeline shows a change's way, to its own repository only") {
  finish(fail_and_revise(start_author("a"), "c1"), "c2");
  queue("l", "a");
  land("l");
  const Names all{"test_run failed", "revision tests_failed", "test_run passed", "landing queued",
                  "test_run passed", "landing moving",        "landing landed"};
  CHECK(steps({}) == all);
  CHECK(steps({.fleet = FleetId{"a-fleet"}}).size() == all.size() - 1);
  CHECK(steps({.kind = "revision"}) == Names{"revision tests_failed"});
  CHECK(steps({.repository = Repository{"repository"}}).size() == all.size() - 1);
  CHECK(steps({.repository = Repository{"other"}}).empty());
  CHECK(steps({.scope = mesh::Scope::around(Repository{"repository"})}) == all);
  CHECK(steps({.scope = mesh::Scope::around(Repository{"other"})}) ==
        Names{"revision tests_failed"});
  CHECK(at_pointer(results(), "/results/0/landing") ==
        json(R"({"id": "l", "target": "main", "stage": "landed", "commit": "c2-merged"})"));
}

TEST_CASE_METHOD(WorkViewLedger,
                 "a landing is a problem for as long as a person has to act on it") {
  enrol("ada");
  finish(start_author("a"), "c1");
  queue("l", "a");
  await_approval("l");
  CHECK(problems() == Names{"awaiting_approval agent a onto main"});
  decide_as_operator(mesh::WithdrawLanding{LandingId{"l"}});
  CHECK(problems().empty());
  start_review("r", "c1", 1);
  CHECK(store().ask(mcp::alerts_of, log(), mesh::Scope{}).votes.empty());

  queue("second", "a");
  refuse_landing("second", record_tests("c1-merged", false));
  CHECK(problems() == Names{"refused agent a onto main"});
  CHECK(problems(mesh::Scope::around(Repository{"repository"})) == problems());
  CHECK(problems(mesh::Scope::around(Repository{"other"})).empty());
  SECTION("it is queued again") { queue("third", "a"); }
  SECTION("it is sent back") { decide_as_operator(revision("a")); }
  SECTION("it is discarded") {
    decide_as_operator(mesh::Discard{{.repository = Repository{"repository"},
                                      .branch = "b",
                                      .commit = "c1",
                                      .agent = AgentId{"a"}}});
  }
  CHECK(problems().empty());
}

TEST_CASE_METHOD(WorkViewLedger, "redacting a test run takes the notes that quote its output too") {
  const auto revising = fail_and_revise(start_author("a"), "c1");
  const auto failed = mesh::History{log().read()}.known(mesh::keys::tests_of(AgentId{"a"})).id;
  CHECK(redact_id(failed.str()) == "not_allowed");
  decide(mesh::EndAttempt{.ending = ending_on(revising.attempt, AgentId{"a"}, "c2")});
  REQUIRE_THAT(rows(), mentions("unit says so") && mentions("try harder"));
  CHECK(redact_id(failed.str()) == "TextRedacted TextRedacted");
  CHECK_THAT(rows(), !mentions("unit says so") && !mentions("try harder"));
  CHECK(mesh::is_redacted(mesh::History{log().read()}, AgentId{"a"}, revising.attempt));

  queue("l", "a");
  const auto merged = record_tests("c2-merged", false);
  refuse_landing("l", merged);
  REQUIRE_THAT(rows(), mentions("quoted output"));
  CHECK(redact_id(merged.str()) == "TextRedacted TextRedacted");
  CHECK_THAT(rows(), !mentions("unit says so") && !mentions("quoted output"));
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(WorkViewLedger, "redacting an author takes its tests, reviews and landings too") {
  const auto worker = fail_and_revise(start_author("a"), "c1");
  judge(start_review("r", "c2", 1).at(0), true, "quoted request");
  auto ending = ending_on(worker.attempt, AgentId{"a"}, "c2");
  ending.review = FleetId{"r"};
  decide(mesh::EndAttempt{.ending = ending});
  auto terms = landing_named("l");
  terms.agent = AgentId{"a"};
  terms.message = Text::salted("commit message");
  decide_as_operator(mesh::QueueLanding{terms});
  CHECK(redact_id("l") == "not_allowed");
  land("l");

  const Names words{"unit says so", "try harder", "review it", "quoted request", "commit message"};
  for (const auto& word : words) CHECK_THAT(rows(), mentions(word));
  CHECK_THAT(redact_id("a"), mentions("TextRedacted"));
  for (const auto& word : words) CHECK_THAT(rows(), !mentions(word));
  CHECK(caught() == Checks{});
}

}  // namespace
}  // namespace meshledger::testing
