#include "approvals/gate/past_archive.hpp"

#include <algorithm>
#include <ranges>

namespace meshledger::approvals {
namespace {

std::optional<Time> time_of_settling(const Dossier& dossier) {
  const auto event = std::ranges::find_if(dossier.events, [](const Event& each) {
    return std::holds_alternative<CouncilResolved>(each.body);
  });
  return event == dossier.events.end() ? std::nullopt : std::optional{event->time};
}

}  // namespace

std::vector<Motion> PastArchive::on_commit(std::string_view commit) const {
  return timely_among(present_.on_commit(commit));
}

std::vector<Motion> PastArchive::on_patch(const Digest& patch) const {
  return timely_among(present_.on_patch(patch));
}

Outcome<Dossier> PastArchive::dossier_of(const Motion& motion) const {
  auto dossier = present_.dossier_of(motion);
  if (!dossier || time_of_settling(*dossier) <= moment_.time) return dossier;
  kept_back_.emplace(motion.position, motion);
  return refuse(Refusal::unapproved, "it was not settled");
}

std::vector<LaterCouncil> PastArchive::later_councils() const {
  std::vector<LaterCouncil> councils;
  for (const auto& motion : kept_back_ | std::views::values) {
    auto& later = councils.emplace_back(LaterCouncil{
        .council = motion.council, .status = CouncilStatus::open, .time = motion.opened_at});
    const auto dossier = present_.dossier_of(motion);
    if (!dossier || !dossier->council) continue;
    later.status = dossier->council->resolution.value_or(later.status);
    later.time = time_of_settling(*dossier).value_or(later.time);
  }
  return councils;
}

bool PastArchive::is_later(const Motion& motion) const {
  return motion.opened_at > moment_.time ||
         (motion.change.pushed_to == moment_.branch && motion.opened_at >= moment_.absent_until);
}

std::vector<Motion> PastArchive::timely_among(std::vector<Motion> motions) const {
  std::vector<Motion> timely;
  for (auto& motion : motions) {
    if (is_later(motion)) {
      kept_back_.emplace(motion.position, motion);
    } else {
      newest_opening_ = std::max(newest_opening_, std::optional{motion.opened_at});
      timely.push_back(std::move(motion));
    }
  }
  return timely;
}

}  // namespace meshledger::approvals
