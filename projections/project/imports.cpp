
#include "platform/formats/json/json.hpp"
#include "projections/project/projector.hpp"

namespace meshledger::projections {

std::string diagnostics_column(const OutcomeImported& outcome) {
  JsonArray diagnostics;
  for (const auto& [severity, code, message] : outcome.diagnostics) {
    diagnostics.emplace_back(
        object_of({{"severity", severity}, {"message", message.content()}, {"code", code}}));
  }
  return to_verbatim_text(std::move(diagnostics));
}

void Projector::operator()(const OutcomeImported& event) {
  database_.run(
      "UPDATE agents SET status = ?, pid = ?, started_at = ?, completed_at = ?,"
      " result_contract = ?, stopped_reason = ?, error = ?, output = ? WHERE id = ?",
      event.status, event.pid, event.started_at, event.completed_at, event.result_contract,
      event.stopped_reason, event.error, event.output, event.agent);
  database_.run("INSERT OR IGNORE INTO imported_agents VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                event.agent, event.observed_model, event.observed_agent, event.retry_count,
                event.spawn_attempt, list_column(event.runtimes), list_column(event.artifacts),
                diagnostics_column(event));
}

void Projector::operator()(const InboxImported& event) {
  for (const auto& message : event.added) {
    database_.run("INSERT OR IGNORE INTO inboxes SELECT ?, position, id FROM messages WHERE id = ?",
                  event.agent, message);
  }
  for (const auto& message : event.removed) take_from_inbox(message, event.agent);
}

void Projector::operator()(const RemainderImported& event) {
  database_.run("INSERT OR IGNORE INTO remainders VALUES (?, ?, ?, ?, ?)", position_,
                event.collection, event.key, event.is_whole, event.fields);
}

void Projector::operator()(const AgentLost& event) {
  database_.run(
      "UPDATE agents SET status = 'interrupted', stopped_reason = 'process_lost', completed_at = ?"
      " WHERE id = ?",
      time_, event.agent);
}

}  // namespace meshledger::projections
