#include "tests/support/ballots.hpp"

#include "approvals/proofs/council_evidence.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

/// An open council that needs signed ballots from both "p" and "q".
struct BallotLedger : Ledger {
  CouncilOpened terms() { return mesh::History{log().read()}.known(mesh::keys::council(council)); }

  /// An approval by "p", signed with `signer` over `shown`.
  mesh::CastVote approval(const SecretKey& signer, const CouncilOpened& shown) {
    mesh::CastVote vote{.council = council, .voter = AgentId{"p"}, .approve = true};
    vote.signature = mesh::sign(mesh::History{log().read()}, shown, vote, signer);
    return vote;
  }

  /// Casts it through the executor, as `meshledger approve` does. Returns the code of the refusal,
  /// or the kinds of the events.
  Names cast(const mesh::CastVote& vote, const SecretKey& claimed) {
    const auto events =
        executor().call(mesh::rule_for(mesh::CastReviewedVote{vote}), claimed.public_key());
    if (!events) return {std::string{events.refusal().code.name}};
    Names kinds;
    for (const auto& event : *events) kinds.emplace_back(kind_of(event.body));
    return kinds;
  }

  SecretKey p = enrol("p");
  SecretKey q = enrol("q");
  MessageId council{propose(2, {{"voters", Names{"p", "q"}}, {"require_authenticated", true}})};
};

TEST_CASE_METHOD(BallotLedger, "a person's vote is recorded with their sighting, and only once") {
  CHECK(cast(approval(p, terms()), p) == Names{"MessageSeen", "BallotCast"});
  CHECK(cast(approval(p, terms()), p).empty());
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(BallotLedger,
                 "naming a person's key to the executor writes nothing without their signature") {
  const auto before = size();
  auto other_terms = terms();
  other_terms.proposer = AgentId{"another"};
  CHECK(cast(approval(q, terms()), p) == Names{"bad_signature"});
  CHECK(cast(approval(p, other_terms), p) == Names{"bad_signature"});
  CHECK(cast({.council = council, .voter = AgentId{"p"}}, p) == Names{"bad_signature"});
  CHECK(cast(approval(q, terms()), q) == Names{"not_allowed"});
  CHECK(cast(approval(p, terms()), SecretKey::generate()) == Names{"bad_token"});
  CHECK(size() == before);
}

TEST_CASE_METHOD(BallotLedger, "the verifier and a council's evidence reject the same ballots") {
  BallotCast ballot{.council = council, .vote = {.voter = AgentId{"p"}, .approve = true}};
  const auto sign = [&] {
    const auto ledger = mesh::History{log().read()}.ledger();
    ballot.seal = {.key = p.public_key(),
                   .signature = p.sign(mesh::ballot_statement(ledger, terms(), ballot.vote))};
  };
  auto actor = Actor::person(AgentId{"p"});
  bool is_valid = false;
  SECTION("none, if the ballot is honest") {
    sign();
    is_valid = true;
  }
  SECTION("one that a person did not sign") {}
  SECTION("one that is unsigned where signatures are required") { actor = Actor::the_operator(); }
  SECTION("a signed one from a sender who is not authenticated") {
    sign();
    actor = Actor::the_operator();
  }
  SECTION("one whose choice was changed after signing") {
    sign();
    ballot.vote.approve = false;
  }
  SECTION("one in another voter's name") {
    ballot.vote.voter = AgentId{"q"};
    sign();
  }
  SECTION("one that skips a sequence number") {
    ballot.vote.sequence = 1;
    sign();
  }
  forge(actor, {ballot});
  CHECK(caught().empty() == is_valid);
  CHECK(static_cast<bool>(approvals::CouncilEvidence::in(log().read(), council)) == is_valid);
}

}  // namespace
}  // namespace meshledger::testing
