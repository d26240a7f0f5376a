#include <map>

#include "mesh/councils/vote_action.hpp"
#include "projections/project/projector.hpp"
#include "projections/search/search.hpp"

namespace meshledger::projections {

std::string summary_column(const CouncilOpened& council) {
  return fmt::format("council opened: {} quorum {}", council.subject.content(), council.quorum);
}

void Projector::operator()(const CouncilOpened& event) {
  database_.run(
      "INSERT OR IGNORE INTO councils VALUES (?, ?, ?, ?, 'open', ?, ?, ?, ?, NULL, ?, ?, ?, ?)",
      position_, event.council, event.fleet, event.proposer, event.quorum, event.silence_policy,
      event.deadline, time_, event.repository, assurance_, event.require_authenticated,
      event.subject);
  const auto proposal = event.repository
                            ? database_.first<std::uint64_t>(
                                  "SELECT position FROM messages WHERE id = ?", event.council)
                            : std::nullopt;
  if (proposal) {
    search::reindexing(database_, {*proposal}, [&] {
      database_.run("INSERT OR IGNORE INTO message_repositories VALUES (?, ?)", event.council,
                    event.repository);
    });
  }
  if (const auto& change = event.change) {
    database_.run("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?, ?)", event.council,
                  change->commit, change->base, change->commits, change->tree, change->patch.hex());
  }
  std::map<AgentId, int> required;
  for (int place = 0; const auto& agent : event.required_signoffs) required.emplace(agent, ++place);
  for (int ordinal = 0; const auto& [agent, weight] : event.voters) {
    database_.run("INSERT OR IGNORE INTO voters VALUES (?, ?, ?, ?, ?, ?)", event.council, agent,
                  ordinal++, weight.value_or(1), weight.has_value(), required[agent]);
  }
  database_.run(
      "INSERT OR IGNORE INTO timeline VALUES (?, ?, 'council_open', ?, ?, ?, NULL, NULL, ?, ?)",
      position_, time_, event.fleet, event.council, event.proposer, assurance_,
      summary_column(event));
}

void Projector::operator()(const BallotCast& event) {
  const auto& [council, vote, note, seal, action] = event;
  const auto key = seal ? std::optional{seal->key.hex()} : std::nullopt;
  const auto signature = seal ? std::optional{seal->signature.hex()} : std::nullopt;
  database_.run("INSERT OR IGNORE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", position_,
                council, vote.voter, vote.approve, vote.sequence, time_, assurance_, key, signature,
                note);
  (*this)(ReceiptWritten{
      .message = council, .agent = vote.voter, .action = mesh::action_of(event), .note = note});
}

void Projector::operator()(const CouncilResolved& event) {
  database_.run("UPDATE councils SET status = ?, resolved_at = ? WHERE message_id = ?",
                event.status, stated_time_, event.council);
  if (!stated_time_) return;
  database_.run(
      "INSERT OR IGNORE INTO timeline SELECT ?, ?, 'council_resolve', fleet_id, message_id, NULL,"
      " NULL, NULL, ?, 'council ' || status || ': ' || subject"
      " FROM councils WHERE message_id = ?",
      position_, time_, assurance_, event.council);
}

void Projector::operator()(const ApproverEnrolled& event) {
  database_.run("INSERT OR IGNORE INTO approvers VALUES (?, ?, ?, ?, NULL, ?)", position_,
                event.name, event.key.hex(), time_, event.is_machine);
}

void Projector::operator()(const ApproverReleased& event) {
  database_.run("UPDATE approvers SET released_at = ? WHERE name = ? AND released_at IS NULL",
                time_, event.name);
}

}  // namespace meshledger::projections
