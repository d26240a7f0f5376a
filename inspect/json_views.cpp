#include "inspect/json_views.hpp"

namespace meshledger::inspect {
namespace {

Json json_of(const projections::FleetRow& fleet) {
  Json json{{"id", fleet.id}, {"status", fleet.status}, {"created_at", fleet.created_at}};
  set_if_present(json, "completed_at", fleet.completed_at);
  set_if_present(json, "repository", fleet.repository);
  return json;
}

Json json_of(const projections::AgentRow& agent, Verbosity verbosity) {
  Json json{
      {"id", agent.id}, {"fleet_id", agent.fleet}, {"role", agent.role}, {"status", agent.status}};
  set_if_present(json, "runtime", agent.runtime);
  set_if_present(json, "agent_file", agent.agent_file);
  set_if_present(json, "requested_model", agent.requested_model);
  if (agent.expects_artifact) json["expects_artifact"] = true;
  set_if_present(json, "pid", agent.pid);
  set_if_present(json, "started_at", agent.started_at);
  set_if_present(json, "completed_at", agent.completed_at);
  set_if_present(json, "result_contract", agent.result_contract);
  set_if_present(json, "stopped_reason", agent.stopped_reason);
  if (verbosity == Verbosity::full) {
    json["prompt"] = agent.prompt.value_or("");
    set_if_present(json, "output", agent.output);
    set_if_present(json, "error", agent.error);
  }
  return json;
}

Json list_findings(const Report& report, std::size_t most_listed) {
  auto list = Json::array();
  const auto add = [&](const Findings& findings, const char* severity, const char* its_class) {
    for (const auto& finding : findings.kept()) {
      if (list.size() == most_listed) return;
      list.push_back({{"severity", severity},
                      {"check", finding.check},
                      {"subject", finding.subject},
                      {"detail", finding.detail},
                      {"class", its_class}});
    }
  };
  add(report.caught, "error", "caught");
  add(report.anomalies, "warning", "anomaly");
  return list;
}

}  // namespace

Json json_of(const std::vector<projections::FleetSummary>& fleets) {
  auto list = Json::array();
  for (const auto& [fleet, headcount] : fleets) {
    auto& json = list.emplace_back(json_of(fleet));
    json["agent_count"] = headcount.agents;
    json["agents_complete"] = headcount.complete;
    json["agents_failed"] = headcount.failed;
    json["agents_running"] = headcount.running;
    json["agents_interrupted"] = headcount.interrupted;
  }
  return list;
}

Json json_of(const projections::FleetDetail& detail, Verbosity verbosity) {
  auto json = Json::object();
  if (detail.fleet) json["fleet"] = json_of(*detail.fleet);
  auto& agents = json["agents"] = Json::array();
  for (const auto& agent : detail.agents) agents.push_back(json_of(agent, verbosity));
  if (verbosity == Verbosity::summary) {
    json["omitted_agent_fields"] = {"prompt", "output", "error", "diagnostics"};
  }
  return json;
}

Json json_of(const projections::InboxEntry& entry) {
  const auto& message = entry.message;
  Json json{{"id", message.id},
            {"from_agent_id", message.sender},
            {"to_agent_id", message.recipient},
            {"fleet_id", message.fleet},
            {"type", message.type},
            {"payload", message.payload.value_or("")},
            {"timestamp", message.timestamp},
            {"acknowledged", message.acknowledged},
            {"assurance", message.assurance}};
  set_if_present(json, "correlation_id", message.correlation);
  if (!entry.recipients.empty()) json["recipients"] = entry.recipients;
  return json;
}

Json json_of(const projections::ReceiptRow& receipt) {
  Json json{{"message_id", receipt.message},
            {"agent_id", receipt.agent},
            {"action", receipt.action},
            {"timestamp", receipt.timestamp},
            {"assurance", receipt.assurance}};
  set_if_present(json, "note", receipt.note);
  return json;
}

Json json_of(const projections::DeliveryRow& delivery) {
  Json json{{"agent_id", delivery.agent}, {"delivered_at", delivery.delivered_at}};
  set_if_present(json, "seen_at", delivery.seen_at);
  set_if_present(json, "acked_at", delivery.acked_at);
  return json;
}

Json json_of(const projections::TimelineRow& row) {
  Json refs{{"message_id", row.message}};
  if (row.is_response()) set_if_present(refs, "agent_id", row.agent);
  set_if_present(refs, "action", row.action);
  return {{"ts", row.time},         {"kind", row.kind},        {"fleet_id", row.fleet},
          {"summary", row.summary}, {"refs", std::move(refs)}, {"assurance", row.assurance}};
}

Json json_of(const projections::TimelineWindow& window, Json rows) {
  return {
      {"window",
       {{"from_ms", or_null(window.from)},
        {"to_ms", or_null(window.to)},
        {"interval", "half_open"}}},
      {"fleet_id", or_null(window.fleet)},
      {"rows", std::move(rows)},
      {"evidence",
       {{"label", "local_ledger_timestamps"}, {"nonclaims", projections::timeline_nonclaims}}},
  };
}

Json json_of(const Report& report, std::size_t most_listed) {
  const auto& counts = report.counts;
  Json json{
      {"ok", report.is_clean()},
      {"scope",
       {{"covers",
         "consistency: the hashes, the index, the rules, ballot signatures and every projected "
         "row"},
        {"excludes", "authenticity of unsigned events, and completeness: see 'undetectable'"}}},
      {"errors", report.caught.count()},
      {"warnings", report.anomalies.count()},
      {"counts",
       {{"fleets", counts.fleets},
        {"agents", counts.agents},
        {"messages", counts.messages},
        {"receipts", counts.receipts},
        {"ratifications", counts.ratifications}}},
      {"findings", list_findings(report, most_listed)},
  };
  const auto listed = json["findings"].size();
  if (const auto omitted = report.caught.count() + report.anomalies.count() - listed; omitted > 0) {
    json["truncated"] = true;
    json["findings_omitted"] = omitted;
    json["note"] = fmt::format(
        "Only the first {} findings are listed, errors first. `meshledger verify --json` lists "
        "all.",
        listed);
  }
  for (const auto& [id, detail] : Report::undetectable()) {
    json["undetectable"].push_back({{"id", id}, {"detail", detail}});
  }
  json["log"] = {
      {"ledger_id", or_null(report.ledger)},
      {"events", report.end.index},
      {"root", report.root.hex()},
      {"projections_compared_at", report.compared_at ? Json(report.compared_at->index) : Json()}};
  return json;
}

}  // namespace meshledger::inspect
