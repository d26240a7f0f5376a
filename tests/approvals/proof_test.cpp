#include "approvals/proofs/proof.hpp"

#include "approvals/gate/evidence_source.hpp"
#include "approvals/policy/approval.hpp"
#include "approvals/proofs/proof_views.hpp"
#include "mesh/councils/rules.hpp"
#include "tests/support/ballots.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

/// An open council on a commit, which needs two of "p", "q" and "r". The first two are pinned.
struct CouncilLedger : Ledger {
  CouncilLedger() {
    decide(mesh::OpenCouncil{.council = council,
                             .fleet = FleetId{"f"},
                             .proposer = AgentId{"lead"},
                             .subject = Text::salted("ship"),
                             .payload = Text::salted("all of it"),
                             .quorum = 2,
                             .voters = std::vector{AgentId{"p"}, AgentId{"q"}, AgentId{"r"}},
                             .change = change});
  }

  void sign(const std::string& name, const SecretKey& key, bool approve) {
    sign_ballot(*this, council.str(), name, key, approve);
  }

  std::string prove(const MessageId& id) {
    approvals::CheckpointSigner checkpoint_signer{keys.path(), log()};
    return approvals::make_proof(checkpoint_signer, id, Reading::with_text);
  }

  approvals::VerifierKey key() {
    return approvals::CheckpointSigner{keys.path(), log()}.verifier_key();
  }

  /// What the gate makes of the council.
  std::string verdict() {
    const auto snapshot = log().read();
    const approvals::LogEvidenceSource evidence_source{snapshot};
    const auto evidence =
        evidence_source.council_evidence_of(evidence_source.on_commit("c").back());
    if (!evidence) return evidence.refusal().message;
    const auto rejection = judge_council(*evidence, policy).rejection;
    return rejection ? rejection->reason : "approved";
  }

  TemporaryFolder keys;
  MessageId council = MessageId::fresh();
  Change change{
      .commit = "c", .tree = "t", .patch = {}, .base = {}, .origin = "o", .last_patch = {}};
  SecretKey p = enrol("p");
  SecretKey q = enrol("q");
  approvals::ApprovalPolicy policy{.approvers = {{.name = AgentId{"p"}, .key = p.public_key()},
                                                 {.name = AgentId{"q"}, .key = q.public_key()}},
                                   .needed = 2};
};

bool holds(std::string_view proof, const approvals::VerifierKey& key) {
  try {
    return static_cast<bool>(approvals::check_proof(proof, key));
  } catch (const std::invalid_argument&) {
    return false;
  }
}

TEST_CASE_METHOD(CouncilLedger, "changing any byte of a proof fails it, and so does another key") {
  sign("p", p, true);
  sign("q", q, true);
  const auto proof = to_text(json(prove(council)));
  const auto own = key();
  REQUIRE(holds(proof, own));
  std::vector<std::string> unnoticed;
  for (std::size_t index = 0; index < proof.size(); ++index) {
    for (const int bits : {0x01, 0x20, 'n' ^ 'r'}) {
      auto changed = proof;
      changed[index] = static_cast<char>(changed[index] ^ bits);
      if (holds(changed, own)) unnoticed.push_back(changed.substr(index, 20));
    }
  }
  CHECK(unnoticed == Names{});
  CHECK_FALSE(holds(proof, {.name = own.name, .key = SecretKey::generate().public_key()}));
}

TEST_CASE_METHOD(CouncilLedger,
                 "no ballot can be left out of a proof, a later re-cast least of all") {
  sign("p", p, true);
  sign("p", p, false);
  sign("q", q, true);
  vote(council.str(), "r", true);
  const auto proof = json(prove(council));
  const auto& events = as_array(proof.at("events"));
  REQUIRE(events.size() == 7);
  for (std::size_t index = 0; index + 1 < events.size(); ++index) {
    auto shorter = proof;
    auto& left = as_array(shorter.at("events"));
    left.erase(left.begin() + static_cast<std::ptrdiff_t>(index));
    CHECK_FALSE(holds(to_text(shorter), key()));
  }

  auto early = proof;
  as_array(early.at("events")).resize(3);
  const auto proven = approvals::check_proof(to_text(early), key());
  CHECK_THAT(text_of(*proven), mentions("later ballots may be left out"));
  CHECK(judge_council(proven->evidence.value(), policy).rejection);
}

TEST_CASE_METHOD(CouncilLedger, "a proof takes in no event of another council") {
  const MessageId other{propose(1, {{"voters", Names{"p"}}})};
  sign_ballot(*this, other.str(), "p", p);
  auto proof = json(prove(council));
  as_array(proof.at("events")).push_back(json(prove(other)).at("events").at(2));
  CHECK_FALSE(holds(to_text(proof), key()));
}

TEST_CASE_METHOD(CouncilLedger,
                 "the gate refuses a ballot that was appended without its voter's key") {
  sign("p", p, true);
  const Vote first{.voter = AgentId{"p"}, .approve = true};
  const Vote second{.voter = AgentId{"q"}, .approve = true};
  const auto statement = [&] {
    const auto snapshot = log().read();
    const mesh::History history{snapshot};
    return mesh::ballot_statement(history.ledger(), history.known(mesh::keys::council(council)),
                                  second);
  }();
  const auto seal = [&](const SecretKey& named, const SecretKey& signer) {
    return Seal{.key = named.public_key(), .signature = signer.sign(statement)};
  };
  const auto stranger = SecretKey::generate();
  BallotCast ballot{.council = council, .vote = second};
  std::string expected;
  SECTION("unsigned") { expected = "not signed with the key of q"; }
  SECTION("in the name of the pinned key") {
    ballot.seal = seal(q, stranger);
    expected = "not signed with the key of q";
  }
  SECTION("with a key of its own") {
    ballot.seal = seal(stranger, stranger);
    expected = "the key of q is not in the policy";
  }
  SECTION("with another approver's key") {
    ballot.seal = seal(p, p);
    expected = "needs 2 approvals, but the council has 1";
  }
  SECTION("but takes one with it") {
    ballot.seal = seal(q, q);
    expected = "approved";
  }
  forge(Actor::person(second.voter), {ballot, CouncilResolved{.council = council,
                                                              .status = CouncilStatus::ratified,
                                                              .counted = {first, second}}});
  CHECK_THAT(verdict(), mentions(expected));
}

TEST_CASE_METHOD(CouncilLedger, "the gate refuses what is appended around honest ballots") {
  sign("p", p, true);
  const auto approval = log().read().event({size() - 1}, Reading::with_text);
  SECTION("an old approval again") {
    sign("p", p, false);
    forge(approval.actor, {approval.body});
    CHECK_THAT(verdict(), mentions("missing or repeated"));
  }
  SECTION("a resolution that the ballots do not give") {
    forge(Actor::the_operator(),
          {CouncilResolved{.council = council,
                           .status = CouncilStatus::ratified,
                           .counted = {std::get<BallotCast>(approval.body).vote}}});
    CHECK_THAT(verdict(), mentions("the ballots leave the council open"));
  }
  SECTION("other terms for the same council") {
    sign("q", q, true);
    REQUIRE(verdict() == "approved");
    auto terms = mesh::Council::load(mesh::History{log().read()}, council).value().terms;
    terms.change.value().tree = "other";
    forge(Actor::the_operator(), {terms});
    CHECK_THAT(verdict(), mentions("does not open a council"));
    CHECK_THROWS_WITH(prove(council), mentions("would not be valid"));
  }
}

TEST_CASE("an imported council has a proof, which says so, and passes no gate") {
  Ledger ledger;
  const TemporaryFolder keys;
  ledger.import(meshfleet_ledger());
  approvals::CheckpointSigner checkpoint_signer{keys.path(), ledger.log()};
  const auto proven = approvals::check_proof(
      approvals::make_proof(checkpoint_signer, MessageId{"motion"}, Reading::with_text),
      checkpoint_signer.verifier_key());
  CHECK_THAT(text_of(*proven), mentions("NOT SIGNED, only imported"));
  CHECK_THAT(approvals::judge_council(proven->evidence.value(), {}).rejection.value().reason,
             mentions("unsigned votes"));
}

}  // namespace
}  // namespace meshledger::testing
