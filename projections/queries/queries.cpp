#include "projections/queries/queries.hpp"

namespace meshledger::projections {
namespace {

std::string select_fleets(std::string_view condition) {
  return fmt::format(
      "SELECT id, status, created_at, completed_at, repository, timeout_ms, stopped_reason, name,"
      " position FROM fleets WHERE {}",
      condition);
}

Headcount headcount_of(sqlite::Database& database, const FleetId& fleet) {
  return database
      .first<Headcount>(
          "SELECT count(*), sum(status = 'complete'), sum(status = 'failed'),"
          " sum(status = 'running'), sum(status = 'interrupted'), sum(status = 'pending'),"
          " sum(status = 'complete' AND runtime NOT NULL AND EXISTS (SELECT 1 FROM task_reports"
          "  WHERE agent_id = agents.id AND reported_status <> 'achieved'))"
          " FROM agents WHERE fleet_id = ? GROUP BY fleet_id",
          fleet)
      .value_or(Headcount{});
}

InboxEntry with_recipients(sqlite::Database& database, MessageRow message) {
  std::vector<AgentId> recipients;
  if (message.recipient == everyone()) recipients = recipients_of(database, message.id);
  return {.message = std::move(message), .recipients = std::move(recipients)};
}

}  // namespace

std::vector<FleetSummary> fleet_summaries(sqlite::Database& database, const mesh::Scope& scope,
                                          Span span) {
  const auto sql = select_fleets(
      fmt::format("{} position > ?3 ORDER BY position LIMIT ?4",
                  scope.is_whole() ? "" : "(repository IS ?1 OR repository IS ?2) AND"));
  const auto [one, other] = scope.pair();
  std::vector<FleetSummary> summaries;
  for (auto& fleet : database.all<FleetRow>(sql, one, other, span.after, span.most)) {
    const auto headcount = headcount_of(database, fleet.id);
    summaries.push_back({.fleet = std::move(fleet), .headcount = headcount});
  }
  return summaries;
}

std::optional<FleetRow> fleet_row(sqlite::Database& database, const FleetId& fleet) {
  return database.first<FleetRow>(select_fleets("id = ?"), fleet);
}

FleetDetail fleet_detail(sqlite::Database& database, const FleetId& fleet) {
  return {.fleet = fleet_row(database, fleet), .agents = agents_of(database, fleet)};
}

Metrics metrics(sqlite::Database& database) {
  return database
      .first<Metrics>(R"sql(
      SELECT count(*), count(*) FILTER (WHERE status = 'complete'),
             count(*) FILTER (WHERE status = 'failed'), count(*) FILTER (WHERE status = 'running'),
             count(*) FILTER (WHERE status = 'abandoned'),
             CAST(round(coalesce(avg(completed_at - created_at)
                                 FILTER (WHERE status = 'complete'), 0)) AS INTEGER),
             (SELECT count(*) FROM agents), (SELECT count(*) FROM messages),
             (SELECT count(*) FROM capabilities)
      FROM fleets)sql")
      .value_or(Metrics{});
}

InboxDigest inbox_digest(sqlite::Database& database, const AgentId& agent) {
  return database
      .first<InboxDigest>(
          "SELECT events, (SELECT CAST(total(position) AS INTEGER) FROM inboxes WHERE agent_id = ?)"
          " FROM projected",
          agent)
      .value_or(InboxDigest{});
}

std::optional<MessageRow> message_row(sqlite::Database& database, const MessageId& message) {
  return database.first<MessageRow>(
      fmt::format("SELECT {} FROM messages WHERE id = ?", message_columns), message);
}

void for_each_message(sqlite::Database& database, const std::optional<FleetId>& fleet,
                      const std::function<void(const InboxEntry&)>& visit) {
  const auto sql = fmt::format(
      "SELECT {} FROM messages WHERE ?1 IS NULL OR fleet_id = ?1 ORDER BY timestamp, position",
      message_columns);
  for (auto rows = database.rows(sql, fleet); rows.next();) {
    visit(with_recipients(database, rows.as<MessageRow>()));
  }
}

std::vector<AgentId> recipients_of(sqlite::Database& database, const MessageId& message) {
  return database.all<AgentId>(
      "SELECT agent_id FROM deliveries WHERE message_id = ? ORDER BY ordinal", message);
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

std::vector<RunId> latest_runs(sqlite::Database& database, const std::string& session,
                               std::int64_t most) {
  return database.all<RunId>(
      "SELECT id FROM runs WHERE session_key = ? AND kind = 'orchestration'"
      " ORDER BY updated_at DESC, position DESC LIMIT ?",
      session, most);
}

}  // namespace meshledger::projections
