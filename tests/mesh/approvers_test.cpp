#include "mesh/approvers.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

mesh::Enrol enrolling(const std::string& name, const SecretKey& key = SecretKey::generate()) {
  return {{.name = AgentId{name}, .key = key.public_key()}};
}

TEST_CASE("only the operator enrols or releases, and no name or key is held twice") {
  Ledger ledger;
  const auto worker = ledger.enlist("f", {"a"}).front();
  const auto key = ledger.enrol("p");
  CHECK(ledger.decide(enrolling("q"), worker) == "not_allowed");
  CHECK(ledger.decide(mesh::Release{AgentId{"p"}}, worker) == "not_allowed");
  for (const auto& taken :
       {enrolling("p"), enrolling("a"), enrolling("q", key), enrolling("q", worker.secret)})
    CHECK(ledger.decide_as_operator(taken) == "id_taken");
  CHECK(ledger.decide_as_operator(mesh::Release{AgentId{"q"}}) == "unknown_agent");
}

TEST_CASE("a released key votes no more, though its name be enrolled again") {
  Ledger ledger;
  const auto key = ledger.enrol("p");
  const auto council = ledger.propose(2, {{"voters", Names{"p", "q", "r"}}});
  ledger.vote(council, "p", true, {{"token", key.token()}});
  ledger.decide_as_operator(mesh::Release{AgentId{"p"}});
  ledger.enrol("p");
  CHECK_THAT(
      ledger.refusal(
          "cast_vote",
          {{"message_id", council}, {"agent_id", "p"}, {"approve", false}, {"token", key.token()}}),
      mentions("bad_token"));
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("a person is no stranger to agents, or to the verifier") {
  Ledger ledger;
  const auto worker = ledger.enlist("f", {"a"}).front();
  ledger.enrol("p");
  ledger.send("a", "p", {{"token", worker.secret.token()}});
  CHECK(ledger.anomalies() == Checks{});
}

TEST_CASE("a council that requires authentication takes neither asserted votes nor silence") {
  Ledger ledger;
  const auto workers = ledger.enlist("f", {"a", "lead"});
  const auto council = ledger.propose(1, {{"require_authenticated", true}});
  CHECK_THAT(
      ledger.refusal("cast_vote", {{"message_id", council}, {"agent_id", "a"}, {"approve", true}}),
      mentions("only signed ballots"));
  CHECK(ledger.vote(council, "a", true, {{"token", workers[0].secret.token()}}).at("status") ==
        "ratified");
  CHECK_THAT(ledger.refusal("open_ratification", {{"proposer", "lead"},
                                                  {"fleet_id", "f"},
                                                  {"subject", "s"},
                                                  {"quorum", 1},
                                                  {"require_authenticated", true},
                                                  {"silence_policy", "approve"}}),
             mentions("invalid_council"));
}

TEST_CASE("a voter may sign a vote that was asserted in its name, and only once") {
  Ledger ledger;
  const auto token = ledger.enrol("p").token();
  const auto council = ledger.propose(2, {{"voters", Names{"p", "q"}}});
  const auto before = ledger.size();
  for (int round = 0; round < 2; ++round) {
    ledger.vote(council, "p", true);
    ledger.vote(council, "p", true, {{"token", token}});
    CHECK(ledger.size() == before + 2);
  }
  CHECK(ledger.caught() == Checks{});
}

}  // namespace
}  // namespace meshledger::testing
