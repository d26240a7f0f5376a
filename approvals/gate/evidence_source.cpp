#include "approvals/gate/evidence_source.hpp"

#include <algorithm>

#include "mesh/landing/landing.hpp"
#include "mesh/reviews/review.hpp"
#include "mesh/testing/rules.hpp"

namespace meshledger::approvals {
namespace {

bool reviews_patch(const CouncilEvidence& evidence, const Digest& patch) {
  return evidence.is_review() && evidence.change() != nullptr && evidence.change()->patch == patch;
}

template <class Value>
std::vector<Value> values_where(const std::map<Position, Value>& all, const auto& matches) {
  std::vector<Value> found;
  for (const auto& entry : all) {
    if (matches(entry.second)) found.push_back(entry.second);
  }
  return found;
}

}  // namespace

std::vector<ChangeCouncil> LogEvidenceSource::on_commit(std::string_view commit) const {
  return under(mesh::keys::councils_on(commit));
}

std::vector<ChangeCouncil> LogEvidenceSource::on_patch(const Digest& patch) const {
  return under(mesh::keys::councils_on(patch));
}

Outcome<CouncilEvidence> LogEvidenceSource::council_evidence_of(
    const ChangeCouncil& change_council) const {
  auto evidence = CouncilEvidence::in(log_, change_council.council);
  if (!evidence) return evidence;
  if (const auto& council = evidence->council;
      !council || council->terms.is_review || council->terms.change != change_council.change)
    return refuse(Refusal::false_evidence, "the ballots were cast on a different change");
  return evidence;
}

std::vector<CouncilEvidence> LogEvidenceSource::reviews_on(const Digest& patch) const {
  std::vector<CouncilEvidence> reviews;
  for (const auto& terms : mesh::History{log_}.all(mesh::keys::reviews_on(patch))) {
    if (auto evidence = CouncilEvidence::in(log_, terms.council);
        evidence && reviews_patch(*evidence, patch))
      reviews.push_back(std::move(*evidence));
  }
  return reviews;
}

TestRuns LogEvidenceSource::test_runs_on(std::string_view tree) const {
  auto runs = mesh::History{log_}.all(mesh::keys::tests_on(tree));
  // No seal covers the index.
  std::erase_if(runs, [&](const TestsRan& run) { return run.tree != tree; });
  return runs;
}

LandingMoves LogEvidenceSource::landings_at(std::string_view commit) const {
  return mesh::History{log_}.all(mesh::keys::landings_at(commit));
}

std::vector<ChangeCouncil> LogEvidenceSource::under(const mesh::Key<CouncilOpened>& key) const {
  std::vector<ChangeCouncil> change_councils;
  for (const auto& terms : mesh::History{log_}.all(key)) {
    if (!terms.change) continue;
    change_councils.push_back({.council = terms.council,
                               .position = terms.position,
                               .opened_at = terms.time,
                               .change = *terms.change});
  }
  return change_councils;
}

void ProofEvidenceSource::add(const Proven& proven) {
  const auto add_council = [this](const CouncilEvidence& evidence) {
    if (!evidence.is_review()) {
      evidence_.push_back(evidence);
      return;
    }
    auto& review = reviews_.try_emplace(evidence.events.front().position, evidence).first->second;
    if (evidence.council && evidence.council->resolution) review = evidence;
  };
  ledger_ = proven.checkpoint.ledger();
  if (proven.evidence) add_council(*proven.evidence);
  std::ranges::for_each(proven.reviews, add_council);
  for (const auto& run : proven.test_runs) test_runs_.emplace(run.position, run);
  for (const auto& move : proven.landings) landings_.emplace(move.position, move);
}

std::vector<ChangeCouncil> ProofEvidenceSource::where(const auto& matches) const {
  std::vector<ChangeCouncil> change_councils;
  for (const auto& [events, council] : evidence_) {
    if (!council || !council->terms.change || !matches(*council->terms.change)) continue;
    change_councils.push_back({.council = council->terms.council,
                               .position = events.front().position,
                               .opened_at = events.front().time,
                               .change = *council->terms.change});
  }
  return change_councils;
}

std::vector<ChangeCouncil> ProofEvidenceSource::on_commit(std::string_view commit) const {
  return where([&](const Change& change) { return change.commit == commit; });
}

std::vector<ChangeCouncil> ProofEvidenceSource::on_patch(const Digest& patch) const {
  return where(
      [&](const Change& change) { return change.patch == patch || change.last_patch == patch; });
}

Outcome<CouncilEvidence> ProofEvidenceSource::council_evidence_of(
    const ChangeCouncil& change_council) const {
  return *std::ranges::max_element(evidence_, {}, [&](const CouncilEvidence& evidence) {
    return std::pair{evidence.events.front().position == change_council.position,
                     evidence.council && evidence.council->resolution};
  });
}

std::vector<CouncilEvidence> ProofEvidenceSource::reviews_on(const Digest& patch) const {
  return values_where(reviews_,
                      [&](const CouncilEvidence& review) { return reviews_patch(review, patch); });
}

TestRuns ProofEvidenceSource::test_runs_on(std::string_view tree) const {
  return values_where(test_runs_, [&](const TestsRan& run) { return run.tree == tree; });
}

LandingMoves ProofEvidenceSource::landings_at(std::string_view commit) const {
  return values_where(landings_, [&](const LandingMoved& move) { return move.result == commit; });
}

}  // namespace meshledger::approvals
