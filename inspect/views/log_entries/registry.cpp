#include "inspect/views/log_entries/log_entry_builder.hpp"
#include "mesh/work_receipts/rules.hpp"

namespace meshledger::inspect {

LogEntry LogEntryBuilder::operator()(const CapabilityRegistered& event) const {
  return {"capability_registered",
          object_of({{"fleet_id", event.fleet}, {"agent_id", event.agent}, {"role", event.role}})};
}

LogEntry LogEntryBuilder::operator()(const TemplateSaved& event) const {
  return {"template_saved", object_of({{"template", event.key()}})};
}

LogEntry LogEntryBuilder::operator()(const RoutingOutcomeRecorded& event) const {
  return {"routing_outcome_recorded", about(event.agent, {{"capability_key", event.capability_key},
                                                          {"success", event.success}})};
}

LogEntry LogEntryBuilder::operator()(const WorkReceiptRecorded& event) const {
  return {"work_receipt_recorded", object_of({{"source", mesh::work_receipt_source},
                                              {"task_id", event.task},
                                              {"run_id", event.run},
                                              {"assignee", event.assignee},
                                              {"terminal_outcome", event.outcome},
                                              {"result_contract", event.result_contract},
                                              {"quality_gate", event.quality_gate},
                                              {"recorded_at", to_seconds(whole.happened_at())}})};
}

}  // namespace meshledger::inspect
