#include "approvals/gate/archive.hpp"

#include <algorithm>

namespace meshledger::approvals {

std::vector<Motion> LogArchive::on_commit(std::string_view commit) const {
  return under(mesh::keys::councils_on(commit));
}

std::vector<Motion> LogArchive::on_patch(const Digest& patch) const {
  return under(mesh::keys::councils_on(patch));
}

Outcome<Dossier> LogArchive::dossier_of(const Motion& motion) const {
  auto dossier = Dossier::in(log_, motion.council);
  if (!dossier) return dossier;
  if (const auto& council = dossier->council; !council || council->terms.change != motion.change)
    return refuse(Refusal::false_evidence, "its ballots are on another change");
  return dossier;
}

std::vector<Motion> LogArchive::under(const mesh::Key<CouncilOpened>& key) const {
  std::vector<Motion> motions;
  for (const auto& terms : mesh::History{log_}.all(key)) {
    if (!terms.change) continue;
    motions.push_back({.council = terms.council,
                       .position = terms.position,
                       .opened_at = terms.time,
                       .change = *terms.change});
  }
  return motions;
}

std::vector<Motion> ProofArchive::where(const auto& matches) const {
  std::vector<Motion> motions;
  for (const auto& [events, council] : dossiers_) {
    if (!council || !council->terms.change || !matches(*council->terms.change)) continue;
    motions.push_back({.council = council->terms.council,
                       .position = events.front().position,
                       .opened_at = events.front().time,
                       .change = *council->terms.change});
  }
  return motions;
}

std::vector<Motion> ProofArchive::on_commit(std::string_view commit) const {
  return where([&](const Change& change) { return change.commit == commit; });
}

std::vector<Motion> ProofArchive::on_patch(const Digest& patch) const {
  return where(
      [&](const Change& change) { return change.patch == patch || change.last_patch == patch; });
}

Outcome<Dossier> ProofArchive::dossier_of(const Motion& motion) const {
  return *std::ranges::max_element(dossiers_, {}, [&](const Dossier& dossier) {
    return std::pair{dossier.events.front().position == motion.position,
                     dossier.council && dossier.council->resolution};
  });
}

}  // namespace meshledger::approvals
