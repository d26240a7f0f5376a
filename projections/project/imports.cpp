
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

void Projector::operator()(const ImportBegan& /*event*/) const {}

void Projector::operator()(const OutcomeImported& event) const {
  database_.run(
      "UPDATE agents SET status = ?, pid = ?, started_at = ?, completed_at = ?,"
      " result_contract = ?, stopped_reason = ?, error = ?, output = ? WHERE id = ?",
      event.status, event.pid, event.started_at, event.completed_at, event.result_contract,
      event.stopped_reason, event.error, event.output, event.agent);
  database_.insert("imported_agents", {{"agent_id", event.agent},
                                       {"runtime_model", event.observed_model},
                                       {"runtime_agent", event.observed_agent},
                                       {"retry_count", event.retry_count},
                                       {"spawn_attempt", event.spawn_attempt},
                                       {"runtime_attempts", list_column(event.runtimes)},
                                       {"result_artifacts", list_column(event.artifacts)},
                                       {"diagnostics", diagnostics_column(event)}});
}

void Projector::operator()(const InboxImported& event) const {
  for (const auto& message : event.added) {
    database_.run(
        "INSERT OR IGNORE INTO inboxes (agent_id, position, message_id)"
        " SELECT ?, position, id FROM messages WHERE id = ?",
        event.agent, message);
  }
  for (const auto& message : event.removed) take_from_inbox(message, event.agent);
}

void Projector::operator()(const RemainderImported& event) const {
  database_.insert("remainders", {{"position", position_},
                                  {"collection", event.collection},
                                  {"key", event.key},
                                  {"whole", event.is_whole},
                                  {"fields", event.fields}});
}

void Projector::operator()(const AgentLost& event) const {
  database_.run(
      "UPDATE agents SET status = 'interrupted', stopped_reason = 'process_lost', completed_at = ?"
      " WHERE id = ?",
      time_, event.agent);
}

void TextEraser::operator()(const OutcomeImported& event) const {
  database.run("UPDATE agents SET error = ?, output = ? WHERE id = ?", event.error, event.output,
               event.agent);
  database.run("UPDATE imported_agents SET diagnostics = ? WHERE agent_id = ?",
               diagnostics_column(event), event.agent);
}

void TextEraser::operator()(const RemainderImported& event) const {
  database.run("UPDATE remainders SET fields = ? WHERE position = ?", event.fields, position);
}

}  // namespace meshledger::projections
