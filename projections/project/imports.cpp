#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "projections/project/projector.hpp"

namespace meshledger::projections {

std::string diagnostics_column(const OutcomeImported& outcome) {
  boost::json::array diagnostics;
  for (const auto& [severity, code, message] : outcome.diagnostics) {
    boost::json::object diagnostic{{"severity", severity}, {"message", message.content()}};
    if (code) diagnostic["code"] = *code;
    diagnostics.push_back(std::move(diagnostic));
  }
  return boost::json::serialize(diagnostics);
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
