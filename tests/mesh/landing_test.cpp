#include "tests/support/landing.hpp"

#include "mesh/councils/council.hpp"
#include "tests/support/ballots.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

/// The agent "a" has finished on the commit "c1", which is queued as "l".
struct LandingLedger : WorkLedger {
  LandingLedger() {
    finish(start_author("a"), "c1");
    queue("l", "a");
  }

  std::string_view stage(const std::string& name = "l") { return name_of(landing(name).stage()); }
  std::string report(const LandingMoved& move) { return decide(mesh::MoveLanding{move}); }

  static mesh::Discard discarding(const std::string& agent) {
    return {{.repository = Repository{"repository"},
             .branch = "branch",
             .commit = "c1",
             .agent = AgentId{agent}}};
  }

  SecretKey ada = enrol("ada");
};

TEST_CASE_METHOD(LandingLedger, "the same work is in one queue only once") {
  CHECK(queue("again", "a").empty());
  CHECK(queue("l", "a", "release") == "id_taken");
  CHECK(queue("elsewhere", "a", "release") == "LandingQueued");
  CHECK(report(landing("l").move(LandingStage::refused)) == "LandingMoved");
  CHECK(queue("again", "a") == "LandingQueued");
}

TEST_CASE_METHOD(LandingLedger, "a landing is of one commit, writer or run") {
  start_agents("f", {"plain"});
  start_review("r", "c1", 1);
  CHECK(queue("x", "plain") == "invalid_argument");
  CHECK(queue("x", "r0") == "invalid_argument");
  CHECK(queue("x", "nobody") == "invalid_argument");
  auto terms = landing_named("x");
  CHECK(decide_as_operator(mesh::QueueLanding{terms}) == "invalid_argument");
  terms.run = RunId{"f"};
  CHECK(decide_as_operator(mesh::QueueLanding{terms}) == "unknown_run");
  terms.commit = "c9";
  CHECK(decide_as_operator(mesh::QueueLanding{terms}) == "invalid_argument");
}

TEST_CASE_METHOD(LandingLedger,
                 "a worker lands only its own children, and accepts no flagged file") {
  const auto lead = start_agents("f", {"lead"}).at(0);
  decide(mesh::AttachAgent{new_author("f", "child", AgentId{"lead"})}, lead);
  auto terms = landing_named("x", "release");
  terms.commit = "c9";
  CHECK(decide(mesh::QueueLanding{terms}, lead) == "not_allowed");
  terms.commit.reset();
  terms.agent = AgentId{"a"};
  CHECK(decide(mesh::QueueLanding{terms}, lead) == "not_allowed");
  terms.agent = AgentId{"child"};
  terms.accepts_flagged = true;
  CHECK(decide(mesh::QueueLanding{terms}, lead) == "not_allowed");
  terms.accepts_flagged = false;
  CHECK(decide(mesh::QueueLanding{terms}, lead) == "LandingQueued");
}

TEST_CASE_METHOD(LandingLedger, "a lander lands only what it said that it would, and only once") {
  const auto intent = prepared("l", LandingStage::moving);
  auto outcome = intent;
  outcome.stage = LandingStage::landed;
  CHECK(report(outcome) == "false_evidence");
  CHECK(decide_as_operator(mesh::MoveLanding{intent}) == "not_allowed");
  CHECK(report(intent) == "LandingMoved");

  auto other = outcome;
  other.result = "other";
  CHECK(report(other) == "false_evidence");
  CHECK(report(outcome) == "LandingMoved");
  CHECK(report(outcome) == "wrong_status");
  CHECK(report(intent) == "wrong_status");
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(LandingLedger, "an intent names only evidence that holds") {
  auto intent = prepared("l", LandingStage::moving);
  std::string expected = "false_evidence";
  const auto ask_ada = [&](const Change& change, bool approve) {
    decide(approval_council("council", intent.landing, change, {AgentId{"ada"}}));
    sign_ballot(*this, "council", "ada", ada, approve);
    intent.council = MessageId{"council"};
  };
  SECTION("the tests failed") { intent.tests = record_tests("c1-merged", false); }
  SECTION("the tests were of the change alone") { intent.tests = record_tests("c1", true); }
  SECTION("the council declined") { ask_ada(change_named("c1-merged", "c1"), false); }
  SECTION("the council was on another patch") { ask_ada(change_named("c1-merged", "c0"), true); }
  SECTION("the council was a reviewer's") {
    judge(start_review("r", "c1", 1).at(0), true);
    intent.council = MessageId{"r0"};
  }
  SECTION("the council was on the same patch, on an earlier tip") {
    ask_ada(change_named("earlier", "c1"), true);
    expected = "LandingMoved";
  }
  SECTION("the author is left out") {
    intent.authors.clear();
    expected = "invalid_argument";
  }
  SECTION("the author was sent back while the tests ran") {
    decide_as_operator(revision("a"));
    expected = "wrong_status";
  }
  CHECK(report(intent) == expected);
}

TEST_CASE_METHOD(LandingLedger, "work that is landing or has landed stays as it is") {
  queue("elsewhere", "a", "release");
  const auto check_settled = [&] {
    CHECK(decide_as_operator(revision("a")) == "wrong_status");
    CHECK(decide_as_operator(discarding("a")) == "wrong_status");
    CHECK(queue("third", "a", "other") == "wrong_status");
  };
  report(prepared("l", LandingStage::moving));
  check_settled();
  CHECK(decide_as_operator(mesh::WithdrawLanding{LandingId{"l"}}) == "wrong_status");
  report(landing("l").move(LandingStage::landed));
  check_settled();

  report(prepared("elsewhere", LandingStage::moving));
  report(landing("elsewhere").move(LandingStage::refused));
  check_settled();
}

TEST_CASE_METHOD(LandingLedger, "work whose intent came to nothing can be revised") {
  report(prepared("l", LandingStage::moving));
  report(landing("l").move(LandingStage::unjudged));
  CHECK_THAT(decide_as_operator(revision("a")), mentions("RevisionRequested"));
}

TEST_CASE_METHOD(LandingLedger, "a landing returns to its queue when its wait for people is over") {
  await_approval("l");
  CHECK(stage() == "awaiting_approval");
  CHECK(report(prepared("l", LandingStage::moving)) == "wrong_status");
  CHECK(decide(mesh::ResumeLanding{LandingId{"l"}}).empty());

  SECTION("it is approved") { sign_ballot(*this, "l-council", "ada", ada); }
  SECTION("it is declined") { sign_ballot(*this, "l-council", "ada", ada, false); }
  SECTION("its author is sent back") { decide_as_operator(revision("a")); }
  SECTION("its work is discarded") { decide_as_operator(discarding("a")); }
  CHECK(stage() == "queued");
  CHECK(caught() == Checks{});
  CHECK(anomalies() == Checks{});
}

TEST_CASE_METHOD(LandingLedger,
                 "nobody is waited for on work that was sent back while it was tested") {
  decide_as_operator(revision("a"));
  await_approval("l");
  CHECK(stage() == "queued");
  CHECK(report({.landing = LandingId{"l"}, .stage = LandingStage::awaiting_work, .awaited = "a"}) ==
        "LandingMoved");
  CHECK(stage() == "awaiting_work");
  CHECK(mesh::is_moot(mesh::History{log().read()}, MessageId{"l-council"}));

  const auto queued = mesh::History{log().read()}.known(mesh::keys::tries(AgentId{"a"}));
  finish(start(queued), "c2");
  CHECK(stage() == "queued");
}

TEST_CASE_METHOD(LandingLedger, "a landing waits for its last reviewer, and never for nothing") {
  auto wait = prepared("l", LandingStage::awaiting_review);
  CHECK(report(wait) == "invalid_argument");
  const auto reviewers = start_review("r", "c1", 2);
  wait.review = FleetId{"r"};
  report(wait);
  judge(reviewers[0], false);
  CHECK(stage() == "awaiting_review");
  end(reviewers[1], AgentStatus::failed);
  CHECK(stage() == "queued");
}

TEST_CASE_METHOD(LandingLedger, "only the operator withdraws a landing, or discards ended work") {
  const auto worker = start_author("b");
  const mesh::WithdrawLanding withdrawal{LandingId{"l"}};
  CHECK(decide(withdrawal, worker) == "not_allowed");
  CHECK(decide_as_operator(withdrawal) == "LandingMoved");
  CHECK(decide_as_operator(withdrawal).empty());
  CHECK(decide_as_operator(mesh::WithdrawLanding{LandingId{"x"}}) == "unknown_landing");

  CHECK(decide(discarding("a"), worker) == "not_allowed");
  CHECK(decide_as_operator(discarding("b")) == "wrong_status");
  CHECK(decide_as_operator(discarding("a")) == "WorkDiscarded");
  CHECK(queue("again", "a") == "wrong_status");
  CHECK(decide_as_operator(revision("a")) == "wrong_status");
  CHECK(caught() == Checks{});
}

/// The work of "a" is also queued as "p", for a pull request, and is about to be pushed.
struct PullRequestLedger : LandingLedger {
  PullRequestLedger() {
    auto terms = landing_named("p", "release");
    terms.agent = AgentId{"a"};
    terms.opens_pull_request = true;
    decide_as_operator(mesh::QueueLanding{terms});
    report(prepared("p", LandingStage::moving));
  }

  LandingMoved opened(const std::string& name) {
    auto wait = landing(name).move(LandingStage::awaiting_merge);
    wait.pull_request = "address";
    return wait;
  }
};

TEST_CASE_METHOD(PullRequestLedger, "a pull request is of just what its landing had announced") {
  CHECK(report(landing("p").move(LandingStage::awaiting_merge)) == "invalid_argument");
  auto other = opened("p");
  other.result = "other";
  CHECK(report(other) == "false_evidence");
  CHECK(report(opened("p")) == "LandingMoved");

  report(prepared("l", LandingStage::moving));
  CHECK(report(opened("l")) == "invalid_argument");
}

TEST_CASE_METHOD(PullRequestLedger, "a merge may have other commits, but no other evidence") {
  report(opened("p"));
  CHECK(report(landing("p").move(LandingStage::moving)) == "wrong_status");
  auto outcome = landing("p").move(LandingStage::landed);
  outcome.onto = "later";
  outcome.result = "squash";
  auto untested = outcome;
  untested.tests.reset();
  CHECK(report(untested) == "false_evidence");
  CHECK(report(outcome) == "LandingMoved");
  CHECK(report(outcome) == "wrong_status");
}

TEST_CASE_METHOD(PullRequestLedger, "work can be revised while its pull request is open") {
  CHECK(decide_as_operator(revision("a")) == "wrong_status");
  report(opened("p"));
  CHECK(stage("p") == "awaiting_merge");
  decide_as_operator(revision("a"));
  CHECK(stage("p") == "queued");
}

TEST_CASE_METHOD(LandingLedger, "a landing does not both push and open a pull request") {
  auto terms = landing_named("p");
  terms.commit = "c9";
  terms.pushes = true;
  terms.opens_pull_request = true;
  CHECK(decide_as_operator(mesh::QueueLanding{terms}) == "invalid_argument");
}

}  // namespace
}  // namespace meshledger::testing
