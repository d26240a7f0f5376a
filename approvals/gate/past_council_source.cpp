#include "approvals/gate/past_council_source.hpp"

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

std::vector<ChangeCouncil> PastCouncilSource::on_commit(std::string_view commit) const {
  return timely_among(present_.on_commit(commit));
}

std::vector<ChangeCouncil> PastCouncilSource::on_patch(const Digest& patch) const {
  return timely_among(present_.on_patch(patch));
}

Outcome<CouncilEvidence> PastCouncilSource::council_evidence_of(
    const ChangeCouncil& change_council) const {
  auto evidence = present_.council_evidence_of(change_council);
  if (!evidence || time_of_settling(*evidence) <= moment_.time) return evidence;
  kept_back_.emplace(change_council.position, change_council);
  return refuse(Refusal::unapproved, "the vote had not ended");
}

std::vector<LaterCouncil> PastCouncilSource::later_councils() const {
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

bool PastCouncilSource::is_later(const ChangeCouncil& change_council) const {
  return change_council.opened_at > moment_.time ||
         (change_council.change.pushed_to == moment_.branch &&
          change_council.opened_at >= moment_.absent_until);
}

std::vector<ChangeCouncil> PastCouncilSource::timely_among(
    std::vector<ChangeCouncil> change_councils) const {
  std::vector<ChangeCouncil> timely;
  for (auto& change_council : change_councils) {
    if (is_later(change_council)) {
      kept_back_.emplace(change_council.position, change_council);
    } else {
      newest_opening_ = std::max(newest_opening_, std::optional{change_council.opened_at});
      timely.push_back(std::move(change_council));
    }
  }
  return timely;
}

}  // namespace meshledger::approvals
