#include "approvals/gate/evidence_source.hpp"
#include "approvals/proofs/proof_views.hpp"
#include "mesh/councils/ballots.hpp"
#include "mesh/testing/rules.hpp"
#include "settings/ledger_key.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

/// Test runs and reviews of one change, appended as anyone who can write the log could.
struct CheckedLedger : Ledger {
  TestsRan run_of(TestStatus status, const SecretKey& signer) {
    TestsRan run{.id = TestRunId::fresh(),
                 .commit = change.commit,
                 .tree = change.tree,
                 .results = {{.name = "unit",
                              .command = project.digest_of(project.tests.at(0)),
                              .status = status,
                              .exit_code = status == TestStatus::passed ? 0 : 1,
                              .output_end = Text::salted("ok")}}};
    run.seal = mesh::seal_for(id, run, signer);
    return run;
  }

  void record(const TestsRan& run) { forge(Actor::system(), {run}); }

  std::string tests_verdict() {
    const auto snapshot = log().read();
    const auto verdict = approvals::judge_tests(
        approvals::LogEvidenceSource{snapshot}.test_runs_on(change.tree),
        {.policy = policy, .ledger = id, .own_key = own.public_key(), .projects = {project}}, "c");
    return verdict.rejection ? verdict.rejection->reason : "passed";
  }

  struct Forgery {
    bool approves = true;
    bool is_review = true;
    ActorKind kind = ActorKind::worker;
    Actor opener = Actor::system();
    bool is_signed_by_another = false;
  };

  MessageId review(const std::string& name, const Forgery& how) {
    const MessageSent proposal{.message = MessageId::fresh(),
                               .fleet = FleetId{"f"},
                               .sender = AgentId{"author"},
                               .audience = Audience::voters,
                               .recipients = {AgentId{name}},
                               .type = MessageType::question,
                               .payload = Text::salted("the patch")};
    const CouncilOpened terms{.council = proposal.message,
                              .fleet = proposal.fleet,
                              .proposer = proposal.sender,
                              .subject = Text::salted("review"),
                              .payload_digest = proposal.payload.digest(),
                              .quorum = 1,
                              .voters = {{.agent = AgentId{name}}},
                              .change = change,
                              .require_authenticated = true,
                              .is_review = how.is_review};
    forge(how.opener, {proposal, terms});
    const Vote cast{.voter = AgentId{name}, .approve = how.approves};
    const auto key = SecretKey::generate();
    const auto signer = how.is_signed_by_another ? SecretKey::generate() : key;
    const Seal seal{.key = key.public_key(),
                    .signature = signer.sign(mesh::ballot_statement(id, terms, cast))};
    forge(
        {.id = cast.voter, .kind = how.kind, .assurance = Assurance::authenticated},
        {BallotCast{
             .council = terms.council, .vote = cast, .note = Text::salted("fine"), .seal = seal},
         CouncilResolved{.council = terms.council,
                         .status = how.approves ? CouncilStatus::ratified : CouncilStatus::rejected,
                         .counted = {cast}}});
    return terms.council;
  }

  std::size_t approving_reviews(const std::optional<AgentId>& proposer = std::nullopt) {
    const auto snapshot = log().read();
    return count_approving(approvals::reviews_in(
        approvals::LogEvidenceSource{snapshot}.reviews_on(change.patch), proposer));
  }

  std::string prove(const MessageId& council) {
    approvals::CheckpointSigner checkpoint_signer{keys.path(), log()};
    return approvals::make_proof(checkpoint_signer, council, Reading::with_text);
  }

  TemporaryFolder keys;
  approvals::VerifierKey verifier = approvals::CheckpointSigner{keys.path(), log()}.verifier_key();
  LedgerId id = mesh::History{log().read()}.ledger();
  SecretKey own = settings::find_ledger_key(keys.path(), id).value();
  settings::Project project = settings::Project::parse("tests: {unit: make check}");
  approvals::ApprovalPolicy policy = approvals::ApprovalPolicy::parse("tests: [unit]");
  Change change{
      .commit = "c", .tree = "t", .patch = {}, .base = {}, .origin = "o", .last_patch = {}};
};

TEST_CASE_METHOD(CheckedLedger, "the latest run of a test decides, and a copy is not a later run") {
  CHECK_THAT(tests_verdict(), mentions("has not been run"));
  const auto passing = run_of(TestStatus::passed, own);
  record(passing);
  CHECK(tests_verdict() == "passed");
  record(run_of(TestStatus::failed, own));
  CHECK_THAT(tests_verdict(), mentions("failed in its latest run"));
  record(passing);
  CHECK_THAT(tests_verdict(), mentions("failed in its latest run"));
}

TEST_CASE_METHOD(CheckedLedger, "a test run that was altered after it was signed is no evidence") {
  auto run = run_of(TestStatus::failed, own);
  run.results.at(0).status = TestStatus::passed;
  run.results.at(0).exit_code = 0;
  record(run);
  CHECK_THAT(tests_verdict(), mentions("signature is false"));
  CHECK_THROWS_WITH(prove(review("a", {})), mentions("not what its key signed"));
}

TEST_CASE_METHOD(CheckedLedger, "only the ledger's key and the policy's machines vouch for tests") {
  const auto other = SecretKey::generate();
  record(run_of(TestStatus::passed, other));
  CHECK_THAT(tests_verdict(), mentions("which the policy does not trust"));
  policy.approvers = {{.name = AgentId{"person"}, .key = other.public_key()}};
  CHECK_THAT(tests_verdict(), mentions("which the policy does not trust"));
  policy.approvers.at(0).is_machine = true;
  CHECK(tests_verdict() == "passed");

  policy.approvers.clear();
  record(run_of(TestStatus::passed, own));
  record(run_of(TestStatus::failed, other));
  CHECK(tests_verdict() == "passed");
  policy.ledger_key = {.name = verifier.name, .key = other.public_key()};
  CHECK_THAT(tests_verdict(), mentions("failed in its latest run"));
}

TEST_CASE_METHOD(CheckedLedger, "each agent counts once, by its last review") {
  review("a", {});
  review("a", {});
  CHECK(approving_reviews() == 1);
  review("b", {});
  CHECK(approving_reviews() == 2);
  CHECK(approving_reviews(AgentId{"b"}) == 1);
  review("a", {.approves = false});
  CHECK(approving_reviews() == 1);
}

TEST_CASE_METHOD(CheckedLedger, "only another agent's signed ballot in a review is a review") {
  review("author", {});
  review("a", {.is_review = false});
  review("b", {.kind = ActorKind::person});
  review("c", {.opener = Actor::the_operator()});
  review("d", {.is_signed_by_another = true});
  CHECK(approving_reviews() == 0);
}

TEST_CASE_METHOD(CheckedLedger, "a reviewer's council is never the council on a change") {
  const auto council = review("a", {});
  approvals::ProofEvidenceSource from_proof;
  from_proof.add(*approvals::check_proof(prove(council), verifier));
  CHECK(from_proof.reviews_on(change.patch).size() == 1);
  CHECK(from_proof.on_commit(change.commit).empty());
  CHECK(from_proof.on_patch(change.patch).empty());
}

TEST_CASE_METHOD(CheckedLedger, "a council's proof carries its change's checks, unalterably") {
  record(run_of(TestStatus::passed, own));
  record(run_of(TestStatus::failed, SecretKey::generate()));
  review("a", {.approves = false});
  forge(Actor::system(),
        {LandingMoved{
            .landing = LandingId{"l"}, .stage = LandingStage::moving, .onto = "b", .result = "c"}});
  const auto proof = json(prove(review("lead", {.is_review = false})));
  const auto shown = text_of(*approvals::check_proof(to_text(proof), verifier));
  for (const auto* part : {"unit passed", "which is NOT the ledger's key", "agent a: DECLINED",
                           "| fine", "from b to c", "that no other run of the same tests failed"})
    CHECK_THAT(shown, mentions(part));

  const auto holds_with = [&](const std::string& place, const Json& value) {
    auto altered = proof;
    at_pointer(altered, place) = value;
    return static_cast<bool>(approvals::check_proof(to_text(altered), verifier));
  };
  CHECK_FALSE(holds_with("/tests/0/texts/0/text", "all passed"));
  CHECK_FALSE(holds_with("/tests/0", at_pointer(proof, "/tests/1")));
  CHECK_FALSE(holds_with("/tests/0", at_pointer(proof, "/landings/0")));
  CHECK_FALSE(holds_with("/reviews/0", proof.at("events")));
  CHECK_FALSE(holds_with("/reviews/0/2/texts/0/text", "perfect"));
  CHECK_FALSE(holds_with("/landings", "none"));
  CHECK_FALSE(holds_with("/format", "meshledger.proof/v1"));
}

}  // namespace
}  // namespace meshledger::testing
