
#include "mesh/work_receipts/rules.hpp"
#include "platform/formats/json/json.hpp"
#include "projections/project/projector.hpp"
#include "projections/queries/templates.hpp"

namespace meshledger::projections {

std::string list_column(const std::vector<std::string>& items) {
  return to_verbatim_text(to_json(items));
}

void Projector::operator()(const CapabilityRegistered& event) const {
  database_.insert("capabilities",
                   {{"position", position_},
                    {"agent_id", event.agent},
                    {"fleet_id", event.fleet},
                    {"role", event.role},
                    {"skills", list_column(event.skills)},
                    {"model", event.model},
                    {"context_window", event.context_window},
                    {"registered_at", stated_time_}},
                   sqlite::OnConflict::replace);
}

void Projector::operator()(const RoutingOutcomeRecorded& event) const {
  database_.insert("routing_outcomes", {{"position", position_},
                                        {"agent_id", event.agent},
                                        {"capability_key", event.capability_key},
                                        {"success", event.success},
                                        {"recorded_at", stated_time_},
                                        {"recorded_by", actor_},
                                        {"assurance", assurance_}});
  database_.run(
      "INSERT INTO track_records (position, agent_id, capability_key, successes, failures)"
      " VALUES (?1, ?2, ?3, ?4, NOT ?4) ON CONFLICT DO UPDATE"
      " SET position = ?1, successes = successes + ?4, failures = failures + (NOT ?4)",
      position_, event.agent, event.capability_key, event.success);
}

void Projector::operator()(const WorkReceiptRecorded& event) const {
  database_.insert("work_receipts", {{"position", position_},
                                     {"source", mesh::work_receipt_source},
                                     {"task_id", event.task},
                                     {"run_id", event.run},
                                     {"assignee", event.assignee},
                                     {"terminal_outcome", event.outcome},
                                     {"result_contract", event.result_contract},
                                     {"quality_gate", event.quality_gate},
                                     {"completed_at", event.completed_at},
                                     {"payload_sha256", event.payload_digest.hex()},
                                     {"recorded_at", to_seconds(time_)},
                                     {"assurance", assurance_},
                                     {"evidence_json", mesh::evidence_text(event.evidence)}});
}

void Projector::operator()(const TemplateSaved& event) const {
  database_.insert("templates", {{"position", position_},
                                 {"id", event.id},
                                 {"name", event.name},
                                 {"version", event.version},
                                 {"created_at", stated_time_},
                                 {"description", event.description},
                                 {"agents", agents_column(event)}});
}

void TextEraser::operator()(const TemplateSaved& event) const {
  database.run("UPDATE templates SET description = ?, agents = ? WHERE position = ?",
               event.description, agents_column(event), position);
}

}  // namespace meshledger::projections
