#include "approvals/gate/council_source.hpp"

#include <algorithm>

namespace meshledger::approvals {

std::vector<ChangeCouncil> LogCouncilSource::on_commit(std::string_view commit) const {
  return under(mesh::keys::councils_on(commit));
}

std::vector<ChangeCouncil> LogCouncilSource::on_patch(const Digest& patch) const {
  return under(mesh::keys::councils_on(patch));
}

Outcome<CouncilEvidence> LogCouncilSource::council_evidence_of(
    const ChangeCouncil& change_council) const {
  auto evidence = CouncilEvidence::in(log_, change_council.council);
  if (!evidence) return evidence;
  if (const auto& council = evidence->council;
      !council || council->terms.change != change_council.change)
    return refuse(Refusal::false_evidence, "the ballots were cast on a different change");
  return evidence;
}

std::vector<ChangeCouncil> LogCouncilSource::under(const mesh::Key<CouncilOpened>& key) const {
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

std::vector<ChangeCouncil> ProofCouncilSource::where(const auto& matches) const {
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

std::vector<ChangeCouncil> ProofCouncilSource::on_commit(std::string_view commit) const {
  return where([&](const Change& change) { return change.commit == commit; });
}

std::vector<ChangeCouncil> ProofCouncilSource::on_patch(const Digest& patch) const {
  return where(
      [&](const Change& change) { return change.patch == patch || change.last_patch == patch; });
}

Outcome<CouncilEvidence> ProofCouncilSource::council_evidence_of(
    const ChangeCouncil& change_council) const {
  return *std::ranges::max_element(evidence_, {}, [&](const CouncilEvidence& evidence) {
    return std::pair{evidence.events.front().position == change_council.position,
                     evidence.council && evidence.council->resolution};
  });
}

}  // namespace meshledger::approvals
