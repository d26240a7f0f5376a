#include <set>

#include "projections/project/projector.hpp"

namespace meshledger::projections {
namespace {

/// MeshFleet shows a vote as a receipt: `r-ack`, then `r-decline:1`, `r-ack:2` and so on.
std::string action_of(const Vote& vote) {
  const std::string_view stem = vote.approve ? "r-ack" : "r-decline";
  return vote.sequence == 0 ? std::string{stem} : fmt::format("{}:{}", stem, vote.sequence);
}

std::string describe(const Vote& vote) {
  const std::string_view choice = vote.approve ? "vote approve" : "vote decline";
  if (vote.sequence == 0) return std::string{choice};
  return fmt::format("{} (re-cast #{})", choice, vote.sequence);
}

}  // namespace

void Projector::operator()(const CouncilOpened& event) {
  database_.run(
      "INSERT OR IGNORE INTO councils VALUES (?, ?, ?, ?, 'open', ?, ?, ?, ?, NULL, ?, ?, ?)",
      position_, event.council, event.fleet, event.proposer, event.quorum, event.silence_policy,
      event.deadline, time_, event.repository, assurance_, event.subject);
  const std::set required(event.required_signoffs.begin(), event.required_signoffs.end());
  for (int ordinal = 0; const auto& [agent, weight] : event.voters) {
    database_.run("INSERT OR IGNORE INTO voters VALUES (?, ?, ?, ?, ?)", event.council, agent,
                  ordinal++, weight.value_or(1), required.contains(agent));
  }
  database_.run(
      "INSERT OR IGNORE INTO timeline VALUES (?, ?, 'council_open', ?, ?, ?, NULL, NULL, ?, ?)",
      position_, time_, event.fleet, event.council, event.proposer, assurance_,
      fmt::format("council opened: {} quorum {}", event.subject.content(), event.quorum));
}

void Projector::operator()(const BallotCast& event) {
  const auto& [council, vote, note, seal] = event;
  const auto key = seal ? std::optional{seal->key.hex()} : std::nullopt;
  const auto signature = seal ? std::optional{seal->signature.hex()} : std::nullopt;
  database_.run("INSERT OR IGNORE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", position_,
                council, vote.voter, vote.approve, vote.sequence, time_, assurance_, key, signature,
                note);
  add_receipt({.message = council, .agent = vote.voter, .action = action_of(vote), .note = note},
              describe(vote));
}

void Projector::operator()(const CouncilResolved& event) {
  database_.run("UPDATE councils SET status = ?, resolved_at = ? WHERE message_id = ?",
                event.status, time_, event.council);
  database_.run(
      "INSERT OR IGNORE INTO timeline SELECT ?, ?, 'council_resolve', fleet_id, message_id, NULL,"
      " NULL, NULL, ?, 'council ' || status || ': ' || coalesce(subject, '')"
      " FROM councils WHERE message_id = ?",
      position_, time_, assurance_, event.council);
}

}  // namespace meshledger::projections
