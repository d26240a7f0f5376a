#include "mesh/core/scope.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/landing.hpp"

namespace meshledger::testing {
namespace {

struct TestingLedger : WorkLedger {
  LedgerId id() { return mesh::History{log().read()}.ledger(); }
  std::string record_run(const TestsRan& run) { return decide(mesh::RecordTests{.run = run}); }
};

TEST_CASE_METHOD(TestingLedger, "only the program records a test run, and each only once") {
  const auto worker = start_author("a");
  const auto run = run_on(id(), "c1", true);
  CHECK(decide(mesh::RecordTests{.run = run}, worker) == "not_allowed");
  CHECK(decide_as_operator(mesh::RecordTests{.run = run}) == "not_allowed");
  CHECK(record_run(run) == "TestsRan");
  CHECK(record_run(run) == "id_taken");
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(TestingLedger, "a test run's repository is noted once, in the same command") {
  const auto run = run_on(id(), "c1", true);
  const Repository own{"/own"};
  CHECK(decide(mesh::RecordTests{.run = run, .repository = own}) == "TestsRan RepositoryNoted");
  CHECK(caught() == Checks{});

  forge(Actor::system(),
        {RepositoryNoted{.subject = run.id.str(), .repository = Repository{"/other"}}});
  CHECK(mesh::repository_of(mesh::History{log().read()}, run) == own);
  CHECK(caught() == Checks{"event.unlawful"});
}

TEST_CASE_METHOD(TestingLedger, "a seal covers every field of a test run, and its ledger") {
  auto whole = run_on(id(), "c1", false, AgentId{"a"});
  whole.setup = result_named("setup", true);
  whole.results.push_back(result_named("lint", true));
  whole = sealed(id(), whole);
  const std::vector<std::function<void(TestsRan&)>> edits{
      [](TestsRan& run) { run.id = TestRunId{"other"}; },
      [](TestsRan& run) { run.commit = "other"; },
      [](TestsRan& run) { run.tree = "other"; },
      [](TestsRan& run) { run.purpose = TestPurpose::base; },
      [](TestsRan& run) { run.agent.reset(); },
      [](TestsRan& run) { run.sandbox = Sandbox::off; },
      [](TestsRan& run) { run.setup.reset(); },
      [](TestsRan& run) { run.results.erase(run.results.begin()); },
      [](TestsRan& run) { run.results[0].name = "other"; },
      [](TestsRan& run) { run.results[0].command = Digest{}; },
      [](TestsRan& run) { run.results[0].status = TestStatus::timed_out; },
      [](TestsRan& run) { run.results[0].exit_code = 2; },
      [](TestsRan& run) { run.results[0].duration = Duration{6}; },
      [](TestsRan& run) { run.results[0].tries = 2; },
      [](TestsRan& run) { run.results[0].has_network = true; },
      [](TestsRan& run) { run.results[0].output_bytes = 1; },
      [](TestsRan& run) { run.results[0].output_digest = Digest::random(); },
      [](TestsRan& run) { run.results[0].output_end = Text::salted("other"); },
      [](TestsRan& run) { run = sealed(LedgerId{"other"}, run); },
  };
  for (std::size_t index = 0; index < edits.size(); ++index) {
    CAPTURE(index);
    auto edited = whole;
    edits[index](edited);
    CHECK(record_run(edited) == "bad_signature");
  }
  CHECK(record_run(whole) == "TestsRan");
}

TEST_CASE("a test run's statement is the one that the format specifies") {
  auto result = result_named("unit", false);
  result.output_end = Text{sha256({"end"}), std::nullopt};
  const TestsRan run{.id = TestRunId{"r"}, .commit = "c", .tree = "t", .results = {result}};
  CHECK(mesh::test_statement(LedgerId{"l"}, run) ==
        fmt::format("meshledger tests v1\nledger l\nrun r\ncommit c\ntree t\n"
                    "purpose request\nagent none\nsandbox bubblewrap\n"
                    "test 756e6974 {} failed 1 5 1 loopback 0 {} {}\n",
                    sha256({"unit"}).hex(), Digest{}.hex(), sha256({"end"}).hex()));
}

TEST_CASE_METHOD(TestingLedger, "results that contradict each other are refused, however signed") {
  auto run = run_on(id(), "c1", true);
  SECTION("passed, with an exit status of 1") { run.results[0].exit_code = 1; }
  SECTION("passed, and never tried") { run.results[0].tries = 0; }
  SECTION("no test at all") { run.results.clear(); }
  SECTION("tests after a failed setup") { run.setup = result_named("setup", false); }
  CHECK(record_run(sealed(id(), run)) == "false_evidence");
}

TEST_CASE_METHOD(TestingLedger,
                 "an attempt is complete only with tests that passed on its commit") {
  const auto worker = start_author("a");
  const auto end_with = [&](const TestRunId& tests) {
    auto ending = ending_on(worker.attempt, AgentId{"a"}, "c1");
    ending.tests = tests;
    return decide(mesh::EndAttempt{.ending = ending});
  };
  auto unset = run_on(id(), "c1", true);
  unset.setup = result_named("setup", false);
  unset.results.clear();
  REQUIRE(record_run(sealed(id(), unset)) == "TestsRan");

  CHECK(end_with(unset.id) == "false_evidence");
  CHECK(end_with(record_tests("c1", false)) == "false_evidence");
  CHECK(end_with(record_tests("c0", true)) == "false_evidence");
  CHECK(end_with(TestRunId{"invented"}) == "false_evidence");
  CHECK(end_with(record_tests("c1", true)) == "AttemptEnded FleetStatusChanged");
}

}  // namespace
}  // namespace meshledger::testing
