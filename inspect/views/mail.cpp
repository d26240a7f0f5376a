#include "inspect/views/mail.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "mesh/councils/vote_action.hpp"
#include "projections/project/envelope.hpp"

namespace meshledger::inspect {
namespace {

using projections::ReceiptRow;

std::optional<std::string> joined_name_of(const mesh::History& history, const AgentId& agent) {
  const auto joined = history.last(mesh::keys::joining(agent));
  return joined ? std::optional{joined->name} : std::nullopt;
}

std::vector<AgentId> distinct_recipients(const MessageSent& sent) {
  std::set<AgentId> met;
  std::vector<AgentId> recipients;
  std::ranges::copy_if(sent.recipients, std::back_inserter(recipients),
                       [&](const AgentId& agent) { return met.insert(agent).second; });
  return recipients;
}

/// In the order of the log.
std::vector<ReceiptRow> logged_receipts(const mesh::History& history, const MessageId& id) {
  std::map<Position, ReceiptRow> found;
  const auto add = [&](const auto& fact, const AgentId& agent, const std::string& action) {
    found[fact.position] = receipt_row(fact, id, agent, action);
  };
  const auto [sightings, acknowledgements, receipts, ballots] = mesh::keys::responses(id);
  for (const auto position : history.positions(acknowledgements)) {
    const auto ack = history.fact<MessageAcknowledged>(position, Reading::with_text);
    add(ack, ack.agent, "ack");
  }
  for (const auto position : history.positions(receipts)) {
    const auto receipt = history.fact<ReceiptWritten>(position, Reading::with_text);
    add(receipt, receipt.agent, receipt.action);
  }
  for (const auto position : history.positions(ballots)) {
    const auto ballot = history.fact<BallotCast>(position, Reading::with_text);
    add(ballot, ballot.vote.voter, mesh::action_of(ballot));
  }
  std::vector<ReceiptRow> rows;
  rows.reserve(found.size());
  for (auto& [position, row] : found) rows.push_back(std::move(row));
  return rows;
}

}  // namespace

projections::InboxEntry entry_of(const mesh::History& history,
                                 const mesh::Fact<MessageSent>& sent) {
  const bool is_direct = sent.audience == Audience::direct && sent.recipients.size() == 1;
  const auto has_acknowledged = [&](const AgentId& agent) {
    return history.has(mesh::keys::acknowledgement(sent.message, agent));
  };
  return {.message = {.id = sent.message,
                      .fleet = sent.fleet,
                      .sender = sent.sender,
                      .recipient = is_direct ? sent.recipients.front() : everyone(),
                      .type = sent.type,
                      .correlation = sent.correlation,
                      .timestamp = sent.time,
                      .acknowledged = !sent.recipients.empty() &&
                                      std::ranges::all_of(sent.recipients, has_acknowledged),
                      .assurance = sent.assurance,
                      .payload = projections::payload_of(sent),
                      .sender_name = joined_name_of(history, sent.sender),
                      .recipient_name = is_direct ? joined_name_of(history, sent.recipients.front())
                                                  : std::nullopt,
                      .position = sent.position.index},
          .recipients = is_direct ? std::vector<AgentId>{} : distinct_recipients(sent)};
}

std::optional<projections::MessageRow> logged_message(const mesh::History& history,
                                                      const MessageId& id) {
  const auto sent = history.last(mesh::keys::message(id), Reading::with_text);
  return sent ? std::optional{entry_of(history, *sent).message} : std::nullopt;
}

projections::MessageTrail logged_trail(const mesh::History& history, sqlite::Database& database,
                                       const MessageId& id) {
  projections::MessageTrail trail{.receipts = logged_receipts(history, id), .deliveries = {}};
  const auto sent = history.last(mesh::keys::message(id));
  if (sent && sent->turn) {
    for (auto& step : projections::trail_of(database, id).receipts) {
      if (step.action.starts_with("discussion.") || step.action == "escalate_human")
        trail.receipts.push_back(std::move(step));
    }
  }
  std::ranges::stable_sort(trail.receipts, {}, [](const ReceiptRow& receipt) {
    return std::tie(receipt.timestamp, receipt.agent);
  });
  if (!sent) return trail;

  const auto time_of = [&](const auto& key) {
    const auto fact = history.last(key);
    return fact ? std::optional{fact->time} : std::nullopt;
  };
  for (const auto& agent : distinct_recipients(*sent)) {
    trail.deliveries.push_back({.agent = agent,
                                .delivered_at = sent->time,
                                .seen_at = time_of(mesh::keys::sighting(id, agent)),
                                .acked_at = time_of(mesh::keys::acknowledgement(id, agent))});
  }
  return trail;
}

}  // namespace meshledger::inspect
