#include "projections/project.hpp"

#include <set>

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

class Projector {
 public:
  Projector(sqlite::Database& database, const Event& event)
      : database_{database},
        position_{event.position},
        time_{event.happened_at()},
        assurance_{event.actor.assurance} {}

  void operator()(const LedgerCreated& /*event*/) {}
  void operator()(const RequestKeyed& /*event*/) {}

  void operator()(const FleetCreated& event) {
    database_.run("INSERT OR IGNORE INTO fleets VALUES (?, ?, 'running', ?, NULL, ?)", position_,
                  event.fleet, time_, event.repository);
  }

  void operator()(const FleetStatusChanged& event) {
    database_.run(
        "UPDATE fleets SET status = ?1, completed_at = iif(?1 = 'running', NULL, ?2) WHERE id = ?3",
        event.status, time_, event.fleet);
  }

  void operator()(const AgentSpawned& event) {
    database_.run(
        "INSERT OR IGNORE INTO agents (position, id, fleet_id, role, status, agent_file,"
        " requested_model, expects_artifact, prompt) VALUES (?, ?, ?, ?, 'pending', ?, ?, ?, ?)",
        position_, event.agent, event.fleet, event.role, event.agent_file, event.model,
        event.expects_artifact, event.prompt);
  }

  void operator()(const AttemptStarted& event) {
    database_.run(
        "UPDATE agents SET status = 'running', runtime = ?, public_key = ?, started_at = ?"
        " WHERE id = ?",
        event.runtime, event.key.hex(), time_, event.agent);
  }

  void operator()(const WorkerLaunched& event) {
    database_.run("UPDATE agents SET pid = ? WHERE id = ?", event.pid, event.agent);
  }

  void operator()(const AttemptEnded& event) {
    database_.run(
        "UPDATE agents SET status = ?, completed_at = ?, result_contract = ?, stopped_reason = ?,"
        " error = ?, output = ? WHERE id = ?",
        event.status, time_, event.result_contract, event.stopped_reason, event.error, event.output,
        event.agent);
  }

  void operator()(const MessageSent& event) {
    const bool is_direct = event.audience == Audience::direct && event.recipients.size() == 1;
    const auto to = is_direct ? event.recipients.front() : everyone();
    database_.run("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
                  position_, event.message, event.fleet, event.sender, to, event.type,
                  event.correlation, time_, assurance_, event.payload);
    for (int ordinal = 0; const auto& recipient : event.recipients) {
      database_.run("INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?, ?, NULL, NULL)",
                    event.message, recipient, ordinal++, time_);
      database_.run("INSERT OR IGNORE INTO inboxes VALUES (?, ?, ?)", recipient, position_,
                    event.message);
    }

    auto summary = fmt::format("{} {}→{}", name_of(event.type), event.sender, to);
    if (!is_direct) summary += fmt::format(" ({} recipients)", event.recipients.size());
    database_.run("INSERT OR IGNORE INTO timeline VALUES (?, ?, 'message', ?, ?, ?, ?, NULL, ?, ?)",
                  position_, time_, event.fleet, event.message, event.sender, to, assurance_,
                  summary);
  }

  void operator()(const MessageSeen& event) {
    database_.run("UPDATE deliveries SET seen_at = ? WHERE message_id = ? AND agent_id = ?", time_,
                  event.message, event.agent);
    add_response("seen", event.message, event.agent, std::nullopt, "seen");
  }

  void operator()(const MessageAcknowledged& event) {
    database_.run("UPDATE deliveries SET acked_at = ? WHERE message_id = ? AND agent_id = ?", time_,
                  event.message, event.agent);
    database_.run(
        "DELETE FROM inboxes"
        " WHERE agent_id = ? AND position = (SELECT position FROM messages WHERE id = ?)",
        event.agent, event.message);
    database_.run(
        "UPDATE messages SET acknowledged = 1 WHERE id = ?1"
        " AND NOT EXISTS (SELECT 1 FROM deliveries WHERE message_id = ?1 AND acked_at IS NULL)",
        event.message);
    add_receipt({.message = event.message, .agent = event.agent, .action = "ack"}, "ack");
  }

  void operator()(const ReceiptWritten& event) { add_receipt(event, event.action); }

  void operator()(const CouncilOpened& event) {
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

  void operator()(const BallotCast& event) {
    const auto& [council, vote, note, seal] = event;
    const auto key = seal ? std::optional{seal->key.hex()} : std::nullopt;
    const auto signature = seal ? std::optional{seal->signature.hex()} : std::nullopt;
    database_.run("INSERT OR IGNORE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", position_,
                  council, vote.voter, vote.approve, vote.sequence, time_, assurance_, key,
                  signature, note);
    add_receipt({.message = council, .agent = vote.voter, .action = action_of(vote), .note = note},
                describe(vote));
  }

  void operator()(const CouncilResolved& event) {
    database_.run("UPDATE councils SET status = ?, resolved_at = ? WHERE message_id = ?",
                  event.status, time_, event.council);
    database_.run(
        "INSERT OR IGNORE INTO timeline SELECT ?, ?, 'council_resolve', fleet_id, message_id, NULL,"
        " NULL, NULL, ?, 'council ' || status || ': ' || coalesce(subject, '')"
        " FROM councils WHERE message_id = ?",
        position_, time_, assurance_, event.council);
  }

 private:
  void add_receipt(const ReceiptWritten& receipt, std::string_view described) {
    const auto& [message, agent, action, note] = receipt;
    database_.run("INSERT OR IGNORE INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?)", position_, message,
                  agent, action, time_, assurance_, note);
    add_response("receipt", message, agent, action, described);
  }

  /// The timeline's row for something that an agent did about a message.
  void add_response(std::string_view kind, const MessageId& message, const AgentId& agent,
                    std::optional<std::string_view> action, std::string_view described) {
    database_.run(
        "INSERT OR IGNORE INTO timeline SELECT ?, ?, ?, fleet_id, id, ?, NULL, ?, ?,"
        " ? || substr(id, 1, 8) FROM messages WHERE id = ?",
        position_, time_, kind, agent, action, assurance_,
        fmt::format("{} by {} on ", described, agent), message);
  }

  sqlite::Database& database_;
  Position position_;
  Time time_;
  Assurance assurance_;
};

}  // namespace

void project(sqlite::Database& database, const Event& event) {
  std::visit(Projector{database, event}, event.body);
}

}  // namespace meshledger::projections
