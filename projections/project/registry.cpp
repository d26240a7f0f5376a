
#include "mesh/work_receipts/rules.hpp"
#include "platform/formats/json/json.hpp"
#include "projections/project/projector.hpp"
#include "projections/queries/templates.hpp"

namespace meshledger::projections {

std::string list_column(const std::vector<std::string>& items) {
  return to_verbatim_text(to_json(items));
}

void Projector::operator()(const CapabilityRegistered& event) {
  database_.run("INSERT OR REPLACE INTO capabilities VALUES (?, ?, ?, ?, ?, ?, ?, ?)", position_,
                event.agent, event.fleet, event.role, list_column(event.skills), event.model,
                event.context_window, stated_time_);
}

void Projector::operator()(const RoutingOutcomeRecorded& event) {
  database_.run("INSERT OR IGNORE INTO routing_outcomes VALUES (?, ?, ?, ?, ?, ?, ?)", position_,
                event.agent, event.capability_key, event.success, stated_time_, actor_, assurance_);
  database_.run(
      "INSERT INTO track_records VALUES (?1, ?2, ?3, ?4, NOT ?4) ON CONFLICT DO UPDATE"
      " SET position = ?1, successes = successes + ?4, failures = failures + (NOT ?4)",
      position_, event.agent, event.capability_key, event.success);
}

void Projector::operator()(const WorkReceiptRecorded& event) {
  database_.run(
      "INSERT OR IGNORE INTO work_receipts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      position_, mesh::work_receipt_source, event.task, event.run, event.assignee, event.outcome,
      event.result_contract, event.quality_gate, event.completed_at, event.payload_digest.hex(),
      to_seconds(time_), assurance_, mesh::evidence_text(event.evidence));
}

void Projector::operator()(const TemplateSaved& event) {
  database_.run("INSERT OR IGNORE INTO templates VALUES (?, ?, ?, ?, ?, ?, ?)", position_, event.id,
                event.name, event.version, stated_time_, event.description, agents_column(event));
}

}  // namespace meshledger::projections
