#include "inspect/attribution/commit_evidence.hpp"

#include "inspect/attribution/descendants.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/messages/people.hpp"
#include "mesh/reviews/review.hpp"
#include "mesh/testing/rules.hpp"
#include "projections/queries/assessment.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::inspect {
namespace {

class EvidenceCollector {
 public:
  EvidenceCollector(const Attributor& attributor, const CommitNote& commit)
      : history_{attributor.history()},
        checkout_{attributor.checkout()},
        commit_{commit},
        descendants_{attributor.git(), commit.id} {}

  JsonObject run() && {
    add_tests_on(commit_.tree, "this tree");
    for (const auto& tip : descendants_.nearest()) {
      for (const auto& move : history_.all(mesh::keys::landings_at(tip))) add_landing(move);
      for (const auto& terms : history_.all(mesh::keys::councils_on(tip))) {
        if (terms.change && descendants_.follow(terms.change->base)) add_council(terms);
      }
    }
    // A rebase, a squash or a cherry-pick by hand keeps the patch.
    if (councils_.empty() && commit_.parents.size() <= 1)
      add_patch(git::Commits{checkout_.top, checkout_.environment}.patch(std::nullopt, commit_.id));
    return object_of({{"landed", std::move(landed_)},
                      {"tests", std::move(tests_)},
                      {"approvals", std::move(approvals_)}});
  }

 private:
  /// Another repository may have the same commit.
  bool is_here(const std::optional<Repository>& repository) const {
    return !repository || repository == checkout_.repository;
  }

  void add_tests_on(const std::string& tree, std::string_view subject) {
    const auto run = history_.last_that(mesh::keys::tests_on(tree), [this](const TestsRan& each) {
      return is_here(mesh::repository_of(history_, each));
    });
    if (run) add_tests(*run, subject);
  }

  void add_tests(const TestsRan& run, std::string_view subject) {
    if (!tests_.empty()) return;
    tests_ = json_of_tests(run);
    for (auto& test : tests_) set_member(as_object(test), "ran_on", subject);
  }

  void add_landing(const mesh::Fact<LandingMoved>& move) {
    const auto terms = history_.known(mesh::keys::landing(move.landing));
    if (!landed_.is_null() || move.stage != LandingStage::landed ||
        !descendants_.follow(move.onto) || !is_here(terms.repository))
      return;
    landed_ = object_of({{"landing_id", move.landing},
                         {"target", terms.target},
                         {"commit", move.result},
                         {"timestamp", move.time}});
    const auto assessment = projections::assessment_of(history_, move);
    if (assessment.tests) add_tests(*assessment.tests, "the tree that landed");
    if (move.council) add_council(history_.known(mesh::keys::council(*move.council)));
    for (const auto& review : assessment.reviews)
      add_council(history_.known(mesh::keys::council(review.council)));
  }

  void add_patch(const Digest& patch) {
    for (const auto& key : {mesh::keys::councils_on(patch), mesh::keys::reviews_on(patch)}) {
      for (const auto& terms : history_.all(key)) add_council(terms);
    }
  }

  void add_council(const CouncilOpened& terms) {
    const auto council = mesh::Council::load(history_, terms.council);
    if (!council || !is_here(mesh::repository_of(history_, terms)) ||
        !councils_.insert(terms.council).second)
      return;
    if (terms.change) add_tests_on(terms.change->tree, "the tree that was approved");
    if (council->tally(system_time()).status != CouncilStatus::ratified) return;
    for (const auto& vote : council->counted()) {
      if (vote.approve)
        add_approval(terms, history_.known(mesh::keys::ballots(terms.council, vote.voter)));
    }
    if (terms.change && !terms.is_review) {
      for (const auto& review : history_.all(mesh::keys::reviews_on(terms.change->patch)))
        add_council(review);
    }
  }

  /// A ballot without a seal was only cast in its voter's name.
  void add_approval(const CouncilOpened& terms, const mesh::Fact<BallotCast>& ballot) {
    const auto& voter = ballot.vote.voter;
    std::string_view role = terms.is_review ? "reviewer" : "agent";
    if (const auto approver = mesh::holder_at_vote(history_, terms.council, voter))
      role = approver->is_machine ? "machine" : "person";
    approvals_.emplace_back(
        object_of({{"voter", mesh::name_or_role_of(history_, voter)},
                   {"role", role},
                   {"basis", ballot.seal ? "observed" : "claimed"},
                   {"key_kind", ballot.seal ? Json(ballot.seal->key.kind().field) : Json()},
                   {"council_id", terms.council},
                   {"timestamp", ballot.time}}));
  }

  mesh::History history_;
  const AttributedCheckout& checkout_;
  const CommitNote& commit_;
  Descendants descendants_;
  std::set<MessageId> councils_;
  Json landed_;
  JsonArray tests_;
  JsonArray approvals_;
};

}  // namespace

JsonObject evidence_for(const Attributor& attributor, const CommitNote& commit) {
  return EvidenceCollector{attributor, commit}.run();
}

}  // namespace meshledger::inspect
