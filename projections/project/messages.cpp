#include "mesh/councils/vote_action.hpp"
#include "platform/formats/terminal.hpp"
#include "projections/project/envelope.hpp"
#include "projections/project/projector.hpp"
#include "projections/search/search.hpp"

namespace meshledger::projections {

void Projector::operator()(const MessageSent& event) const {
  const bool is_direct = event.audience == Audience::direct && event.recipients.size() == 1;
  const auto to = is_direct ? event.recipients.front() : everyone();
  database_.insert("messages", {{"position", position_},
                                {"id", event.message},
                                {"fleet_id", event.fleet},
                                {"from_agent_id", event.sender},
                                {"to_agent_id", to},
                                {"type", event.type},
                                {"correlation_id", event.correlation},
                                {"timestamp", time_},
                                {"acknowledged", 0},
                                {"assurance", assurance_},
                                {"payload", payload_of(event)}});
  // As mesh::repository_of has it. A council adds its own, where this finds none.
  database_.run(R"sql(
      INSERT OR IGNORE INTO message_repositories (message_id, repository) VALUES (?1, coalesce(
        (SELECT repository FROM fleets WHERE id = ?2),
        (SELECT repository FROM agents JOIN fleets ON fleets.id = fleet_id WHERE agents.id = ?3),
        (SELECT repository FROM agents JOIN fleets ON fleets.id = fleet_id WHERE agents.id = ?4))))sql",
                event.message, event.fleet, event.sender,
                event.recipients.empty() ? AgentId{} : event.recipients.front());
  for (int ordinal = 0; const auto& recipient : event.recipients) {
    database_.insert("deliveries", {{"message_id", event.message},
                                    {"agent_id", recipient},
                                    {"ordinal", ordinal++},
                                    {"delivered_at", time_}});
    database_.insert(
        "inboxes",
        {{"agent_id", recipient}, {"position", position_}, {"message_id", event.message}});
  }

  auto summary = fmt::format("{} {}→{}", name_of(event.type), event.sender, to);
  if (!is_direct) summary += fmt::format(" ({})", counted(event.recipients.size(), "recipient"));
  database_.insert("timeline", {{"position", position_},
                                {"ts", time_},
                                {"kind", "message"},
                                {"fleet_id", event.fleet},
                                {"message_id", event.message},
                                {"agent_id", event.sender},
                                {"to_agent_id", to},
                                {"assurance", assurance_},
                                {"summary", summary}});
  if (event.turn) add_turn(event, *event.turn);
}

void Projector::operator()(const MessageSeen& event) const {
  database_.run("UPDATE deliveries SET seen_at = ? WHERE message_id = ? AND agent_id = ?", time_,
                event.message, event.agent);
  add_response("seen", event.message, event.agent, std::nullopt, "seen");
}

void Projector::operator()(const MessageAcknowledged& event) const {
  database_.run("UPDATE deliveries SET acked_at = ? WHERE message_id = ? AND agent_id = ?", time_,
                event.message, event.agent);
  take_from_inbox(event.message, event.agent);
  database_.run(
      "UPDATE messages SET acknowledged = 1 WHERE id = ?1"
      " AND NOT EXISTS (SELECT 1 FROM deliveries WHERE message_id = ?1 AND acked_at IS NULL)"
      " AND EXISTS (SELECT 1 FROM deliveries WHERE message_id = ?1)",
      event.message);
  add_receipt({.message = event.message, .agent = event.agent, .action = "ack", .note = event.note},
              "ack");
}

// Evidence comes from the log, so a signature has no rows.
void Projector::operator()(const MailSigned& /*event*/) const {}

void Projector::operator()(const ReceiptWritten& event) const {
  const auto vote = mesh::VoteAction::parse(event.action);
  add_receipt(event, vote ? vote->description() : event.action);
}

void Projector::take_from_inbox(const MessageId& message, const AgentId& agent) const {
  database_.run(
      "DELETE FROM inboxes"
      " WHERE agent_id = ? AND position = (SELECT position FROM messages WHERE id = ?)",
      agent, message);
}

void Projector::add_receipt(const ReceiptWritten& receipt, std::string_view described) const {
  const auto& [message, agent, action, note] = receipt;
  database_.insert("receipts", {{"position", position_},
                                {"message_id", message},
                                {"agent_id", agent},
                                {"action", action},
                                {"timestamp", time_},
                                {"assurance", assurance_},
                                {"note", note}});
  add_response("receipt", message, agent, action, described);
}

void Projector::add_response(std::string_view kind, const MessageId& message, const AgentId& agent,
                             std::optional<std::string_view> action,
                             std::string_view described) const {
  database_.run(
      "INSERT OR IGNORE INTO timeline (position, ts, kind, fleet_id, message_id, agent_id,"
      " action, assurance, summary)"
      " SELECT ?, ?, ?, fleet_id, id, ?, ?, ?, ? || substr(id, 1, 8)"
      " FROM messages WHERE id = ?",
      position_, time_, kind, agent, action, assurance_,
      fmt::format("{} by {} on ", described, agent), message);
}

void TextEraser::operator()(const MessageSent& event) const {
  search::reindexing(database, position, [&] {
    database.run("UPDATE messages SET payload = ? WHERE position = ?", payload_of(event), position);
  });
}

void TextEraser::operator()(const MessageAcknowledged& event) const {
  database.run("UPDATE receipts SET note = ? WHERE position = ?", event.note, position);
}

void TextEraser::operator()(const ReceiptWritten& event) const {
  database.run("UPDATE receipts SET note = ? WHERE position = ?", event.note, position);
}

}  // namespace meshledger::projections
