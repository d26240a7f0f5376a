#include "inspect/views/log_entries/log_entry_builder.hpp"

#include "mesh/fleets/fleet.hpp"

namespace meshledger::inspect {

JsonObject LogEntryBuilder::about(const AgentId& agent,
                                  std::initializer_list<JsonField> more) const {
  return object_of(more,
                   object_of({{"fleet_id", mesh::fleet_of(history, agent)}, {"agent_id", agent}}));
}

JsonObject LogEntryBuilder::about(const MessageId& message,
                                  std::initializer_list<JsonField> more) const {
  const auto sent = history.last(mesh::keys::message(message));
  return object_of(more, object_of({{"fleet_id", sent ? std::optional{sent->fleet} : std::nullopt},
                                    {"message_id", message}}));
}

LogEntry LogEntryBuilder::receipt_entry(const MessageId& message, const AgentId& agent,
                                        const std::string& action) const {
  return {"receipt_written", about(message, {{"agent_id", agent}, {"action", action}})};
}

}  // namespace meshledger::inspect
