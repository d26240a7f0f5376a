#include "mesh/approvers/rules.hpp"
#include "mesh/replay/redecide.hpp"
#include "tests/support/ballots.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

mesh::Enrol enrolling(const std::string& name, const SecretKey& key = SecretKey::generate()) {
  return {{.name = AgentId{name}, .key = key.public_key()}};
}

TEST_CASE("only the operator enrols or releases, and no name or key is held twice") {
  Ledger ledger;
  const auto worker = ledger.start_agents("f", {"a"}).front();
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
  REQUIRE(sign_ballot(ledger, council, "p", key) == "BallotCast");
  ledger.decide_as_operator(mesh::Release{AgentId{"p"}});
  ledger.enrol("p");
  CHECK(sign_ballot(ledger, council, "p", key, false) == "bad_token");
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("no tool takes a person's key for a token") {
  Ledger ledger;
  const auto token = ledger.enrol("p").token();
  const auto council = ledger.propose(1, {{"voters", Names{"p"}}});
  CHECK_THAT(ledger.refusal(
                 "cast_vote",
                 {{"message_id", council}, {"agent_id", "p"}, {"approve", true}, {"token", token}}),
             mentions("the key of a person is no token"));
}

TEST_CASE("a seat belongs to the key that its name had, or was given first") {
  Ledger ledger;
  const mesh::Release release{AgentId{"p"}};
  const auto propose = [&] { return ledger.propose(1, {{"voters", Names{"p"}}}); };
  const auto before_enrolment = propose();
  const auto key = ledger.enrol("p");
  const auto while_enrolled = propose();
  ledger.decide_as_operator(release);
  const auto after_release = propose();
  const Names councils{before_enrolment, while_enrolled, after_release};

  const auto other = ledger.enrol("p");
  for (const auto& council : councils)
    CHECK(sign_ballot(ledger, council, "p", other) == "not_a_voter");
  CHECK(sign_ballot(ledger, propose(), "p", other) == "BallotCast CouncilResolved");

  ledger.decide_as_operator(release);
  ledger.decide_as_operator(enrolling("p", key));
  for (const auto& council : councils)
    CHECK(sign_ballot(ledger, council, "p", key) == "BallotCast CouncilResolved");
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("the verifier holds a ballot to its seat's key, unless it is of format 1") {
  Ledger ledger;
  ledger.enrol("p");
  const MessageId council{ledger.propose(2, {{"voters", Names{"p", "q"}}})};
  ledger.decide_as_operator(mesh::Release{AgentId{"p"}});
  const auto other = ledger.enrol("p");

  const auto log = ledger.log().read();
  const mesh::History history{log};
  const AgentId voter{"p"};
  const auto signature = mesh::sign(history, {.council = council, .voter = voter}, other).value();
  const BallotCast ballot{.council = council,
                          .vote = {.voter = voter},
                          .seal = Seal{.key = other.public_key(), .signature = signature}};
  const auto is_lawful_in = [&](std::uint32_t format) {
    const std::vector events{Event{.position = history.end(),
                                   .time = ledger.now,
                                   .version = format,
                                   .actor = Actor::person(voter),
                                   .body = ballot}};
    const mesh::RuleContext context{.history = history,
                                    .caller = *mesh::identify(history, other.public_key()),
                                    .now = ledger.now};
    std::map<Repository, mesh::Claims> claims;
    return static_cast<bool>(mesh::redecide(context, events, claims));
  };
  CHECK(is_lawful_in(1));
  CHECK_FALSE(is_lawful_in(format_version));
}

TEST_CASE("a machine never becomes a person, and no key is of both kinds") {
  Ledger ledger;
  const auto as_machine = [](mesh::Enrol command) {
    command.approver.is_machine = true;
    return command;
  };
  const auto persons_key = ledger.enrol("p");
  const auto machines_key = SecretKey::generate();
  ledger.decide_as_operator(as_machine(enrolling("m", machines_key)));
  for (const auto* name : {"p", "m"}) ledger.decide_as_operator(mesh::Release{AgentId{name}});
  for (const auto& taken :
       {enrolling("m"), enrolling("q", machines_key), as_machine(enrolling("q", persons_key))})
    CHECK(ledger.decide_as_operator(taken) == "id_taken");
  CHECK(ledger.decide_as_operator(as_machine(enrolling("p"))) == "ApproverEnrolled");
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("a person is no stranger to agents, or to the verifier") {
  Ledger ledger;
  const auto worker = ledger.start_agents("f", {"a"}).front();
  ledger.enrol("p");
  ledger.send("a", "p", {{"token", worker.secret.token()}});
  CHECK(ledger.anomalies() == Checks{});
}

TEST_CASE("a council that requires authentication takes neither asserted votes nor silence") {
  Ledger ledger;
  const auto workers = ledger.start_agents("f", {"a", "lead"});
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
  const auto key = ledger.enrol("p");
  const auto council = ledger.propose(2, {{"voters", Names{"p", "q"}}});
  const auto before = ledger.size();
  for (int round = 0; round < 2; ++round) {
    ledger.vote(council, "p", true);
    sign_ballot(ledger, council, "p", key);
    CHECK(ledger.size() == before + 2);
  }
  CHECK(ledger.caught() == Checks{});
}

}  // namespace
}  // namespace meshledger::testing
