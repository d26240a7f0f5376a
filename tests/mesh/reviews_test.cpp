#include "mesh/councils/council.hpp"
#include "mesh/reviews/review.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/landing.hpp"

namespace meshledger::testing {
namespace {

struct ReviewLedger : WorkLedger {
  std::string end_with_review(const std::string& commit, const std::string& review) {
    auto ending = ending_on(author.attempt, AgentId{"a"}, commit);
    ending.review = FleetId{review};
    return decide(mesh::EndAttempt{.ending = ending});
  }

  Worker author = start_author("a");
};

TEST_CASE_METHOD(ReviewLedger, "only the program starts a reviewer, and only one that reads") {
  mesh::SpawnFleet spawn{.fleet = {.fleet = FleetId{"r"}}, .new_agents = {new_reviewer("r", "r0")}};
  CHECK(decide_as_operator(spawn) == "not_allowed");
  spawn.new_agents[0].agent.access = FileAccess::write;
  CHECK(decide(spawn) == "not_allowed");
}

TEST_CASE_METHOD(ReviewLedger,
                 "a review's council has one seat, for the agent started to fill it") {
  const auto reviewer = new_reviewer("r", "r0");
  decide(mesh::SpawnFleet{.fleet = {.fleet = FleetId{"r"}}, .new_agents = {reviewer}});
  auto council = review_council_of(reviewer.agent, change_named("c1", "c1"));
  CHECK(decide_as_operator(council) == "invalid_council");

  SECTION("the author has the seat") { council.voters = {AgentId{"a"}}; }
  SECTION("the author has a seat too") { council.voters = {AgentId{"r0"}, AgentId{"a"}}; }
  SECTION("the reviewer proposes") { council.proposer = AgentId{"r0"}; }
  SECTION("it takes unsigned ballots") { council.require_authenticated = false; }
  SECTION("it is on no change") { council.change.reset(); }
  SECTION("it is a second council") { council.council = MessageId{"other"}; }
  CHECK(decide(council) == "invalid_council");
}

TEST_CASE_METHOD(ReviewLedger, "work is complete only if every reviewer approved that commit") {
  const auto reviewers = start_review("r", "c1", 2);
  judge(reviewers[0], true);
  CHECK(end_with_review("c1", "r") == "false_evidence");
  CHECK(end_with_review("c1", "a-fleet") == "false_evidence");

  SECTION("the other declines") {
    judge(reviewers[1], false);
    CHECK(end_with_review("c1", "r") == "false_evidence");
  }
  SECTION("the other approves") {
    judge(reviewers[1], true);
    CHECK(end_with_review("c2", "r") == "false_evidence");
    CHECK(end_with_review("c1", "r") == "AttemptEnded FleetStatusChanged");
  }
  CHECK(caught() == Checks{});
  CHECK(anomalies() == Checks{});
}

TEST_CASE_METHOD(ReviewLedger, "reviews count by patch, and never as people's councils") {
  const auto reviewers = start_review("r", "c1", 2);
  judge(reviewers[0], true);
  judge(reviewers[1], false);
  const auto snapshot = log().read();
  const mesh::History history{snapshot};
  const auto patch = change_named("rebased", "c1").patch;
  CHECK(mesh::approving_reviewers(history, patch) == std::set{AgentId{"r0"}});
  CHECK_FALSE(history.has(mesh::keys::councils_on(patch)));
}

TEST_CASE_METHOD(ReviewLedger,
                 "a reviewer without a ballot is not complete, and its council is moot") {
  const auto reviewer = start_review("r", "c1", 1).at(0);
  const auto is_moot = [&] { return mesh::is_moot(mesh::History{log().read()}, MessageId{"r0"}); };
  CHECK_THAT(refusal("cast_vote", {{"message_id", "r0"}, {"agent_id", "r0"}, {"approve", true}}),
             mentions("token"));
  CHECK(decide(mesh::EndAttempt{.ending = ending_on(reviewer.attempt, AgentId{"r0"}, "base")}) ==
        "invalid_argument");
  CHECK_FALSE(is_moot());
  end(reviewer, AgentStatus::failed);
  CHECK(is_moot());
  CHECK(caught() == Checks{});
  CHECK(anomalies() == Checks{});
}

TEST_CASE_METHOD(ReviewLedger, "the verifier gets past a forged review that has no voter") {
  const auto reviewer = new_reviewer("r", "r0");
  decide(mesh::SpawnFleet{.fleet = {.fleet = FleetId{"r"}}, .new_agents = {reviewer}});
  forge(Actor::system(), {CouncilOpened{.council = MessageId{"r0"},
                                        .fleet = FleetId{"r"},
                                        .proposer = AgentId{"a"},
                                        .subject = Text::salted("s"),
                                        .payload_digest = {},
                                        .quorum = 1,
                                        .voters = {},
                                        .is_review = true}});
  auto ending = ending_on(author.attempt, AgentId{"a"}, "c1");
  ending.review = FleetId{"r"};
  forge(Actor::system(), {ending});
  CHECK(caught().count("event.unlawful") == 2);
}

}  // namespace
}  // namespace meshledger::testing
