#include "approvals/gate/past_evidence_source.hpp"

#include <algorithm>
#include <ranges>

namespace meshledger::approvals {
namespace {

std::optional<Time> time_of_settling(const CouncilEvidence& evidence) {
  const auto event = std::ranges::find_if(evidence.events, [](const Event& each) {
    return std::holds_alternative<CouncilResolved>(each.body);
  });
  return event == evidence.events.end() ? std::nullopt : std::optional{event->time};
}

}  // namespace

std::vector<ChangeCouncil> PastEvidenceSource::on_commit(std::string_view commit) const {
  return timely_among(present_.on_commit(commit));
}

std::vector<ChangeCouncil> PastEvidenceSource::on_patch(const Digest& patch) const {
  return timely_among(present_.on_patch(patch));
}

Outcome<CouncilEvidence> PastEvidenceSource::council_evidence_of(
    const ChangeCouncil& change_council) const {
  auto evidence = present_.council_evidence_of(change_council);
  if (!evidence || time_of_settling(*evidence) <= moment_.time) return evidence;
  kept_back_.emplace(change_council.position, change_council);
  return refuse(Refusal::unapproved, "the vote had not ended");
}

std::vector<CouncilEvidence> PastEvidenceSource::reviews_on(const Digest& patch) const {
  auto reviews = present_.reviews_on(patch);
  std::erase_if(reviews, [this](const CouncilEvidence& review) {
    const auto settled_at = time_of_settling(review);
    return !settled_at || *settled_at > moment_.time || review.change() == nullptr ||
           is_later(*review.change(), review.events.front().time);
  });
  return reviews;
}

TestRuns PastEvidenceSource::test_runs_on(std::string_view tree) const {
  auto runs = present_.test_runs_on(tree);
  std::erase_if(runs, [this](const auto& run) { return run.time > moment_.time; });
  for (const auto& run : runs) newest_ = std::max(newest_, std::optional{run.time});
  return runs;
}

LandingMoves PastEvidenceSource::landings_at(std::string_view commit) const {
  auto moves = present_.landings_at(commit);
  std::erase_if(moves, [this](const auto& move) { return move.time > moment_.time; });
  return moves;
}

std::vector<LaterCouncil> PastEvidenceSource::later_councils() const {
  std::vector<LaterCouncil> councils;
  for (const auto& change_council : kept_back_ | std::views::values) {
    auto& later = councils.emplace_back(LaterCouncil{.council = change_council.council,
                                                     .status = CouncilStatus::open,
                                                     .time = change_council.opened_at});
    const auto evidence = present_.council_evidence_of(change_council);
    if (!evidence || !evidence->council) continue;
    later.status = evidence->council->resolution.value_or(later.status);
    later.time = time_of_settling(*evidence).value_or(later.time);
  }
  return councils;
}

bool PastEvidenceSource::is_later(const Change& change, Time opened_at) const {
  return opened_at > moment_.time ||
         (change.pushed_to == moment_.branch && opened_at >= moment_.absent_until);
}

std::vector<ChangeCouncil> PastEvidenceSource::timely_among(
    std::vector<ChangeCouncil> change_councils) const {
  std::vector<ChangeCouncil> timely;
  for (auto& change_council : change_councils) {
    if (is_later(change_council.change, change_council.opened_at)) {
      kept_back_.emplace(change_council.position, change_council);
    } else {
      newest_ = std::max(newest_, std::optional{change_council.opened_at});
      timely.push_back(std::move(change_council));
    }
  }
  return timely;
}

}  // namespace meshledger::approvals
