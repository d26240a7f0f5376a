#include "mesh/councils/ballots.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

struct VotingLedger : Ledger {
  std::vector<Worker> workers = start_agents("f", {"a", "b", "c", "lead"});

  std::string status(const std::string& council) {
    return str(call("tally_ratification", {{"message_id", council}}).at("status"));
  }
};

TEST_CASE_METHOD(VotingLedger, "weight carries a council, but never supplies a signoff") {
  const auto council =
      propose(5, {{"weights", json(R"({"a": 5})")}, {"required_signoffs", Names{"c"}}});
  CHECK(vote(council, "a", true).at("status") == "open");
  CHECK(vote(council, "c", true).at("tally") == json(R"({
      "status": "ratified", "quorum": 5, "approvals": ["a", "c"], "declines": [], "pending": ["b"],
      "required_signoffs": ["c"], "signoffs_met": true, "reachable": true, "approval_weight": 6,
      "decline_weight": 0, "pending_weight": 1, "total_weight": 7, "weights": {"a": 5}})"));
}

TEST_CASE_METHOD(VotingLedger, "a council is rejected once it cannot be ratified") {
  CHECK(vote(propose(3), "a", false).at("status") == "rejected");
  CHECK(vote(propose(1, {{"required_signoffs", Names{"a"}}}), "a", false).at("status") ==
        "rejected");
}

TEST_CASE_METHOD(VotingLedger,
                 "a changed vote takes the next sequence, and a repeated one writes nothing") {
  const auto council = propose(2);
  for (const bool approve : {true, true, false, true}) vote(council, "a", approve);
  Names actions;
  const auto trail = call("get_receipts", {{"message_id", council}});
  for (const auto& receipt : as_array(trail.at("receipts")))
    actions.push_back(str(receipt.at("action")));
  CHECK(actions == Names{"r-ack", "r-decline:1", "r-ack:2"});
  CHECK(anomalies() == Checks{"ratification.vote_recast"});
}

TEST_CASE_METHOD(VotingLedger, "a deadline in seconds is refused, and does not ratify by silence") {
  CHECK_THAT(refusal("open_ratification", {{"proposer", "lead"},
                                           {"fleet_id", "f"},
                                           {"subject", "Ship it"},
                                           {"quorum", 1},
                                           {"silence_policy", "approve"},
                                           {"deadline", to_milliseconds(now + 1h) / 1000}}),
             mentions("looks like seconds"));
}

TEST_CASE_METHOD(VotingLedger, "at the deadline silence counts as the policy says") {
  const auto deadline = now + 1s;
  const auto abstaining = propose(2, {{"deadline", deadline}});
  const auto approving = propose(2, {{"deadline", deadline}, {"silence_policy", "approve"}});
  const auto unsigned_off = propose(
      2,
      {{"deadline", deadline}, {"silence_policy", "approve"}, {"required_signoffs", Names{"a"}}});
  now = deadline - 1ms;
  CHECK(status(approving) == "open");
  now = deadline;
  CHECK(status(abstaining) == "expired");
  CHECK(status(approving) == "ratified");
  CHECK(status(unsigned_off) == "expired");
}

TEST_CASE_METHOD(VotingLedger, "a late vote, or one on a settled council, changes nothing") {
  const auto late = propose(1, {{"deadline", now}});
  const auto settled = propose(1);
  vote(settled, "a", true);
  const auto before = size();
  for (const auto& [council, expected] : {std::pair{late, "expired"}, {settled, "ratified"}}) {
    const auto result = vote(council, "b", false);
    CHECK(result.at("ok") == false);
    CHECK(result.at("status") == expected);
    CHECK(result.at("tally").at("declines") == json("[]"));
  }
  CHECK(size() == before);
}

TEST_CASE_METHOD(VotingLedger, "a sweep records what the clock has settled, once") {
  const auto due = propose(1, {{"deadline", now + 1s}});
  propose(1);
  now += 1s;
  CHECK(call("sweep_ratifications") ==
        object_of({{"checked", 2}, {"resolved", object_of({{due, "expired"}})}}));
  CHECK(call("sweep_ratifications") == json(R"({"checked": 1, "resolved": {}})"));
}

TEST_CASE_METHOD(VotingLedger,
                 "named voters need not be registered, and may include the proposer") {
  const auto council = propose(2, {{"voters", Names{"lead", "guest", "lead"}}});
  CHECK(call("get_inbox", {{"agent_id", "lead"}}).at("messages").at(0).at("payload") == "ship");
  CHECK(vote(council, "lead", true).at("tally").at("pending") == json(R"(["guest"])"));
  CHECK_THAT(refusal("cast_vote", {{"message_id", council}, {"agent_id", "a"}, {"approve", true}}),
             mentions("not_a_voter"));
}

TEST_CASE_METHOD(VotingLedger, "impossible terms are refused by name") {
  const auto [terms, named] = GENERATE(table<const char*, const char*>({
      {R"({"quorum": 4})", "'quorum'"},
      {R"({"voters": []})", "no voters"},
      {R"({"voters": ["*"]})", "'*' cannot vote"},
      {R"({"fleet_id": "empty"})", "no voters"},
      {R"({"proposer": "*"})", "'*' cannot send"},
      {R"({"weights": {"lead": 2}})", "'weights' names lead"},
      {R"({"weights": {"a": 0}})", "'weights.a'"},
      {R"({"required_signoffs": ["lead"]})", "'required_signoffs' names lead"},
  }));
  auto arguments = as_object(json(terms));
  add_missing_members(
      arguments,
      object_of({{"proposer", "lead"}, {"fleet_id", "f"}, {"subject", "s"}, {"quorum", 1}}));
  CHECK_THAT(ask("open_ratification", arguments).refusal().message, mentions(named));
}

TEST_CASE_METHOD(VotingLedger, "weights may add up to ten million and no more") {
  Names voters;
  JsonObject weights;
  for (int voter = 0; voter < 10; ++voter)
    set_member(weights, voters.emplace_back(std::to_string(voter)), 1'000'000);
  CHECK(status(propose(10'000'000, {{"voters", voters}, {"weights", weights}})) == "open");
  voters.emplace_back("one more");
  CHECK_THAT(refusal("open_ratification", {{"proposer", "p"},
                                           {"fleet_id", "f"},
                                           {"subject", "s"},
                                           {"quorum", 1},
                                           {"voters", voters},
                                           {"weights", weights}}),
             mentions("add up to 10000001"));
}

TEST_CASE_METHOD(VotingLedger, "an authenticated ballot is signed over the documented statement") {
  const auto council = propose(2);
  vote(council, "a", false, {{"token", workers[0].secret.token()}});
  vote(council, "b", true);

  const auto snapshot = log().read();
  const mesh::History history{snapshot};
  const auto terms = history.known(mesh::keys::council(MessageId{council}));
  const auto payload = history.known(mesh::keys::message(MessageId{council})).payload;
  const auto statement =
      "meshledger ballot v1\nledger " + history.ledger().str() + "\ncouncil " + council +
      "\nproposal " +
      sha256({terms.subject.digest().view(), payload.digest().view(), "lead"}).hex() +
      "\nchange none\nchoice decline\nsequence 0\n";
  const auto seal = history.known(mesh::keys::ballots(terms.council, AgentId{"a"})).seal.value();
  CHECK(Signer{workers[0].secret.public_key()}.has_signed(statement, seal.signature));
  CHECK_FALSE(history.known(mesh::keys::ballots(terms.council, AgentId{"b"})).seal);
}

}  // namespace
}  // namespace meshledger::testing
