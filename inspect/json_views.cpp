#include "inspect/json_views.hpp"

namespace meshledger::inspect {
namespace {

JsonObject json_of(const projections::FleetRow& fleet) {
  return object_of({{"id", fleet.id},
                    {"status", fleet.status},
                    {"created_at", fleet.created_at},
                    {"completed_at", fleet.completed_at},
                    {"timeout_ms", fleet.timeout_ms},
                    {"repository", fleet.repository}});
}

JsonArray list_findings(const Report& report, std::size_t most_listed) {
  JsonArray list;
  const auto add = [&](const Findings& findings, const char* severity, const char* its_class) {
    for (const auto& finding : findings.kept()) {
      if (list.size() == most_listed) return;
      list.push_back(object_of({{"severity", severity},
                                {"check", finding.check},
                                {"subject", finding.subject},
                                {"detail", finding.detail},
                                {"class", its_class}}));
    }
  };
  add(report.caught, "error", "caught");
  add(report.anomalies, "warning", "anomaly");
  return list;
}

JsonArray list_blind_spots() {
  JsonArray list;
  for (const auto& [id, detail] : Report::undetectable()) {
    list.push_back(object_of({{"id", id}, {"detail", detail}}));
  }
  return list;
}

JsonObject json_of(const Report::Counts& counts) {
  return object_of({{"fleets", counts.fleets},
                    {"agents", counts.agents},
                    {"messages", counts.messages},
                    {"receipts", counts.receipts},
                    {"ratifications", counts.ratifications}});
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
  if (detail.fleet) json["fleet"] = json_of(*detail.fleet);
  auto& agents = json["agents"].emplace_array();
  for (const auto& agent : detail.agents) agents.push_back(json_of(agent, verbosity));
  if (verbosity == Verbosity::summary) {
    json["omitted_agent_fields"] = {"prompt", "output", "error", "diagnostics", "summary"};
  }
  return json;
}

JsonObject json_of(const projections::MessageRow& message) {
  return object_of({{"id", message.id},
                    {"from_agent_id", message.sender},
                    {"to_agent_id", message.recipient},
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
  if (!entry.recipients.empty()) json["recipients"] = to_json(entry.recipients);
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
  return object_of({{"ts", row.time},
                    {"kind", row.kind},
                    {"fleet_id", row.fleet},
                    {"summary", row.summary},
                    {"refs", object_of({{"message_id", row.message},
                                        {"agent_id", row.is_response() ? row.agent : std::nullopt},
                                        {"action", row.action}})},
                    {"assurance", row.assurance}});
}

JsonObject json_of(const projections::TimelineWindow& window, JsonArray rows) {
  const auto& nonclaims = projections::timeline_nonclaims;
  return object_of({
      {"window", object_of({{"from_ms", to_json(window.from)},
                            {"to_ms", to_json(window.to)},
                            {"interval", "half_open"}})},
      {"fleet_id", to_json(window.fleet)},
      {"rows", std::move(rows)},
      {"evidence", object_of({{"label", "local_ledger_timestamps"},
                              {"nonclaims", JsonArray(nonclaims.begin(), nonclaims.end())}})},
  });
}

JsonObject json_of(const Report& report, std::size_t most_listed) {
  auto findings = list_findings(report, most_listed);
  const auto omitted = report.caught.count() + report.anomalies.count() - findings.size();
  auto json = object_of({
      {"ok", report.is_clean()},
      {"scope",
       object_of({{"covers", "consistency of the hashes, index, rules, signed ballots and rows"},
                  {"excludes", "authenticity of unsigned events, and completeness"}})},
      {"errors", report.caught.count()},
      {"warnings", report.anomalies.count()},
      {"counts", json_of(report.counts)},
      {"findings", std::move(findings)},
      {"undetectable", list_blind_spots()},
      {"log", object_of({{"ledger_id", report.ledger},
                         {"events", report.end.index},
                         {"root", report.root ? to_json(report.root->hex()) : Json()}})},
  });
  if (report.compared_at) json["projections_compared_at"] = report.compared_at->index;
  if (omitted == 0) return json;
  return object_of(
      {{"truncated", true},
       {"findings_omitted", omitted},
       {"note", "The list is cut, errors first. `meshledger verify --json` gives all."}},
      std::move(json));
}

}  // namespace meshledger::inspect
