#include "projections/queries.hpp"

namespace meshledger::projections {
namespace {

std::string select_fleets(std::string_view condition) {
  return fmt::format(
      "SELECT id, status, created_at, completed_at, repository, timeout_ms FROM fleets"
      " WHERE {} ORDER BY position",
      condition);
}

constexpr std::string_view select_messages =
    "SELECT id, fleet_id, from_agent_id, to_agent_id, type, correlation_id, timestamp,"
    " acknowledged, assurance, payload FROM";

Headcount headcount_of(sqlite::Database& database, const FleetId& fleet) {
  return database
      .first<Headcount>(
          "SELECT count(*), sum(status = 'complete'), sum(status = 'failed'),"
          " sum(status = 'running'), sum(status = 'interrupted'), sum(status = 'pending')"
          " FROM agents WHERE fleet_id = ? GROUP BY fleet_id",
          fleet)
      .value_or(Headcount{});
}

}  // namespace

std::vector<FleetSummary> fleet_summaries(sqlite::Database& database,
                                          const std::optional<Repository>& repository) {
  std::vector<FleetSummary> summaries;
  for (auto& fleet : repository
                         ? database.all<FleetRow>(select_fleets("repository = ?"), repository)
                         : database.all<FleetRow>(select_fleets("true"))) {
    const auto headcount = headcount_of(database, fleet.id);
    summaries.push_back({.fleet = std::move(fleet), .headcount = headcount});
  }
  return summaries;
}

FleetDetail fleet_detail(sqlite::Database& database, const FleetId& fleet) {
  return {.fleet = database.first<FleetRow>(select_fleets("id = ?"), fleet),
          .agents = agents_of(database, fleet)};
}

std::vector<FleetId> fleets_named(sqlite::Database& database, const std::string& name) {
  auto exact = database.all<FleetId>("SELECT id FROM fleets WHERE id = ?", name);
  if (!exact.empty()) return exact;
  return database.all<FleetId>("SELECT id FROM fleets WHERE substr(id, -8) = ?", name);
}

std::vector<InboxEntry> inbox(sqlite::Database& database, const AgentId& agent, Time since) {
  std::vector<InboxEntry> entries;
  for (auto& message : database.all<MessageRow>(
           fmt::format("{} inboxes CROSS JOIN messages USING (position)"
                       " WHERE agent_id = ? AND timestamp > ? ORDER BY inboxes.position",
                       select_messages),
           agent, since)) {
    std::vector<AgentId> recipients;
    if (message.recipient == everyone()) {
      recipients = database.all<AgentId>(
          "SELECT agent_id FROM deliveries WHERE message_id = ? ORDER BY ordinal", message.id);
    }
    entries.push_back({.message = std::move(message), .recipients = std::move(recipients)});
  }
  return entries;
}

std::optional<MessageRow> message_row(sqlite::Database& database, const MessageId& message) {
  return database.first<MessageRow>(fmt::format("{} messages WHERE id = ?", select_messages),
                                    message);
}

MessageTrail trail_of(sqlite::Database& database, const MessageId& message) {
  return {
      .receipts = database.all<ReceiptRow>(
          "SELECT message_id, agent_id, action, timestamp, assurance, note FROM receipts"
          " WHERE message_id = ? ORDER BY timestamp, agent_id, position",
          message),
      .deliveries = database.all<DeliveryRow>(
          "SELECT agent_id, delivered_at, seen_at, acked_at FROM deliveries WHERE message_id = ?"
          " ORDER BY ordinal",
          message),
  };
}

}  // namespace meshledger::projections
