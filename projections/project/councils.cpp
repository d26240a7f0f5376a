#include <map>

#include "mesh/core/scope.hpp"
#include "mesh/councils/pins.hpp"
#include "mesh/councils/vote_action.hpp"
#include "projections/project/projector.hpp"
#include "projections/search/search.hpp"

namespace meshledger::projections {

std::string summary_column(const CouncilOpened& council) {
  return fmt::format("council opened: {} quorum {}", council.subject.content(), council.quorum);
}

void Projector::operator()(const CouncilOpened& event) const {
  const auto repository = mesh::repository_of(history_with_next(), event);
  database_.insert("councils", {{"position", position_},
                                {"message_id", event.council},
                                {"fleet_id", event.fleet},
                                {"proposer", event.proposer},
                                {"status", "open"},
                                {"quorum", event.quorum},
                                {"silence_policy", event.silence_policy},
                                {"deadline", event.deadline},
                                {"opened_at", time_},
                                {"repository", repository},
                                {"assurance", assurance_},
                                {"require_authenticated", event.require_authenticated},
                                {"is_review", event.is_review},
                                {"subject", event.subject}});
  const auto proposal = repository
                            ? database_.first<std::uint64_t>(
                                  "SELECT position FROM messages WHERE id = ?", event.council)
                            : std::nullopt;
  if (proposal) {
    search::reindexing(database_, {*proposal}, [&] {
      database_.insert("message_repositories",
                       {{"message_id", event.council}, {"repository", repository}});
    });
  }
  if (const auto& change = event.change) {
    database_.insert("changes", {{"message_id", event.council},
                                 {"head_commit", change->commit},
                                 {"base_commit", change->base},
                                 {"commits", change->commits},
                                 {"tree", change->tree},
                                 {"patch_sha256", change->patch.hex()}});
  }
  std::map<AgentId, int> required;
  for (int place = 0; const auto& agent : event.required_signoffs) required.emplace(agent, ++place);
  for (int ordinal = 0; const auto& [agent, weight] : event.voters) {
    database_.insert("voters", {{"message_id", event.council},
                                {"agent_id", agent},
                                {"ordinal", ordinal++},
                                {"weight", weight.value_or(1)},
                                {"weighted", weight.has_value()},
                                {"required", required[agent]}});
  }
  for (const auto& pin : mesh::pins_of(event)) {
    database_.insert(
        "pinned_keys",
        {{"message_id", event.council}, {"public_key", pin.key.hex()}, {"name", pin.name}});
  }
  database_.insert("timeline", {{"position", position_},
                                {"ts", time_},
                                {"kind", "council_open"},
                                {"fleet_id", event.fleet},
                                {"message_id", event.council},
                                {"agent_id", event.proposer},
                                {"assurance", assurance_},
                                {"summary", summary_column(event)}});
}

void Projector::operator()(const BallotCast& event) const {
  const auto& [council, vote, note, seal, action] = event;
  const auto key = seal ? std::optional{seal->key.hex()} : std::nullopt;
  const auto signature = seal ? std::optional{seal->signature.hex()} : std::nullopt;
  database_.insert("votes", {{"position", position_},
                             {"message_id", council},
                             {"agent_id", vote.voter},
                             {"approve", vote.approve},
                             {"sequence", vote.sequence},
                             {"timestamp", time_},
                             {"assurance", assurance_},
                             {"public_key", key},
                             {"signature", signature},
                             {"note", note}});
  (*this)(ReceiptWritten{
      .message = council, .agent = vote.voter, .action = mesh::action_of(event), .note = note});
}

void Projector::operator()(const CouncilResolved& event) const {
  database_.run("UPDATE councils SET status = ?, resolved_at = ? WHERE message_id = ?",
                event.status, stated_time_, event.council);
  if (!stated_time_) return;
  database_.run(
      "INSERT OR IGNORE INTO timeline (position, ts, kind, fleet_id, message_id, assurance,"
      " summary) SELECT ?, ?, 'council_resolve', fleet_id, message_id, ?,"
      " 'council ' || status || ': ' || subject FROM councils WHERE message_id = ?",
      position_, time_, assurance_, event.council);
}

void Projector::operator()(const ApproverEnrolled& event) const {
  database_.insert("approvers", {{"position", position_},
                                 {"name", event.name},
                                 {"public_key", event.key.hex()},
                                 {"enrolled_at", time_},
                                 {"is_machine", event.is_machine}});
}

void Projector::operator()(const ApproverReleased& event) const {
  database_.run("UPDATE approvers SET released_at = ? WHERE name = ? AND released_at IS NULL",
                time_, event.name);
}

void TextEraser::operator()(const CouncilOpened& event) const {
  database.run("UPDATE councils SET subject = ? WHERE position = ?", event.subject, position);
  database.run("UPDATE timeline SET summary = ? WHERE position = ?", summary_column(event),
               position);
  if (const auto resolved = history.last(mesh::keys::resolution(event.council))) {
    database.run("UPDATE timeline SET summary = ? WHERE position = ?",
                 fmt::format("council {}: {}", name_of(resolved->status), event.subject.content()),
                 resolved->position);
  }
}

void TextEraser::operator()(const BallotCast& event) const {
  database.run("UPDATE votes SET note = ? WHERE position = ?", event.note, position);
  database.run("UPDATE receipts SET note = ? WHERE position = ?", event.note, position);
}

}  // namespace meshledger::projections
