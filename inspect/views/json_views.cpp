#include "inspect/views/json_views.hpp"

namespace meshledger::inspect {
namespace {

JsonObject json_of(const projections::FleetRow& fleet) {
  return object_of({{"id", fleet.id},
                    {"name", fleet.name},
                    {"status", fleet.status},
                    {"created_at", fleet.created_at},
                    {"completed_at", fleet.completed_at},
                    {"timeout_ms", fleet.timeout_ms},
                    {"stopped_reason", fleet.stopped_reason},
                    {"repository", fleet.repository}});
}

}  // namespace

JsonObject json_of(const projections::FleetSummary& summary) {
  const auto& headcount = summary.headcount;
  return object_of({{"agent_count", headcount.agents},
                    {"agents_complete", headcount.complete},
                    {"agents_failed", headcount.failed},
                    {"agents_running", headcount.running},
                    {"agents_pending", headcount.pending},
                    {"agents_interrupted", headcount.interrupted}},
                   json_of(summary.fleet));
}

JsonObject json_of(const projections::FleetDetail& detail, Verbosity verbosity) {
  JsonObject json;
  if (detail.fleet) set_member(json, "fleet", json_of(*detail.fleet));
  JsonArray agents;
  for (const auto& agent : detail.agents) agents.emplace_back(json_of(agent, verbosity));
  set_member(json, "agents", std::move(agents));
  if (verbosity == Verbosity::summary) {
    set_member(json, "omitted_agent_fields",
               JsonArray{"prompt", "output", "error", "diagnostics", "summary"});
  }
  return json;
}

JsonObject json_of(const projections::MessageRow& message) {
  return object_of({{"id", message.id},
                    {"from_agent_id", message.sender},
                    {"from_name", message.sender_name},
                    {"to_agent_id", message.recipient},
                    {"to_name", message.recipient_name},
                    {"fleet_id", message.fleet},
                    {"type", message.type},
                    {"payload", message.payload.value_or("")},
                    {"correlation_id", message.correlation},
                    {"timestamp", message.timestamp},
                    {"acknowledged", message.acknowledged},
                    {"assurance", message.assurance}});
}

JsonObject json_of(const projections::InboxEntry& entry) {
  auto json = json_of(entry.message);
  if (entry.message.recipient == everyone()) set_member(json, "recipients", entry.recipients);
  return json;
}

JsonObject json_of(const projections::ReceiptRow& receipt) {
  return object_of({{"message_id", receipt.message},
                    {"agent_id", receipt.agent},
                    {"action", receipt.action},
                    {"timestamp", receipt.timestamp},
                    {"note", receipt.note},
                    {"assurance", receipt.assurance}});
}

JsonObject json_of(const projections::DeliveryRow& delivery) {
  return object_of({{"agent_id", delivery.agent},
                    {"delivered_at", delivery.delivered_at},
                    {"seen_at", delivery.seen_at},
                    {"acked_at", delivery.acked_at}});
}

JsonObject json_of(const projections::TimelineRow& row) {
  const auto subject = row.subject_key();
  const bool names_agent = row.is_response() || (row.is_step() && subject != "agent_id");
  return object_of({{"ts", row.time},
                    {"kind", row.kind},
                    {"fleet_id", row.fleet},
                    {"summary", row.summary},
                    {"refs", object_of({{subject, row.message},
                                        {"agent_id", names_agent ? row.agent : std::nullopt},
                                        {"action", row.action}})},
                    {"position", row.position},
                    {"assurance", row.assurance}});
}

JsonObject json_of(const projections::TimelineWindow& window, Json rows) {
  const auto& nonclaims = projections::timeline_nonclaims;
  return object_of({
      {"window", object_of({{"from_ms", to_json(window.from)},
                            {"to_ms", to_json(window.to)},
                            {"interval", "half_open"}})},
      {"fleet_id", to_json(window.fleet)},
      {"agent_id", window.agent},
      {"kind", window.kind},
      {"rows", std::move(rows)},
      {"evidence", object_of({{"label", "local_ledger_timestamps"},
                              {"nonclaims", JsonArray(nonclaims.begin(), nonclaims.end())}})},
  });
}

JsonObject json_of(const projections::Metrics& metrics) {
  return object_of({{"total_fleets", metrics.fleets},
                    {"total_agents", metrics.agents},
                    {"total_messages", metrics.messages},
                    {"completed_fleets", metrics.complete},
                    {"failed_fleets", metrics.failed},
                    {"running_fleets", metrics.running},
                    {"abandoned_fleets", metrics.abandoned},
                    {"avg_fleet_duration_ms", metrics.mean_duration_ms},
                    {"success_rate", metrics.success_rate()},
                    {"total_capabilities", metrics.capabilities}});
}

JsonObject inspection_of(std::string_view kind, Json content) {
  return object_of({{"schema", "meshfleet.inspect/v1"},
                    {"kind", kind},
                    {kind == "error" ? "error" : "data", std::move(content)}});
}

void write_timeline(sqlite::Database& database, const projections::TimelineWindow& window,
                    const Sink& sink) {
  JsonWriter writer{sink};
  const auto rows = [&] {
    writer.array([&] {
      for_each_row(database, window,
                   [&](const projections::TimelineRow& row) { writer.value(json_of(row)); });
    });
  };
  writer.value(window.from || window.to ? inspection_of("timeline_window", json_of(window, nullptr))
                                        : inspection_of("timeline", nullptr),
               {{"data", rows}, {"rows", rows}});
}

}  // namespace meshledger::inspect
