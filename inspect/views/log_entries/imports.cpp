#include "inspect/views/log_entries/log_entry_builder.hpp"

namespace meshledger::inspect {

LogEntry LogEntryBuilder::operator()(const ImportBegan& event) const {
  return {"import_began", object_of({{"source", event.source}, {"events", event.events}})};
}

LogEntry LogEntryBuilder::operator()(const OutcomeImported& event) const {
  return {"outcome_imported", about(event.agent, {{"status", event.status}})};
}

LogEntry LogEntryBuilder::operator()(const InboxImported& event) const {
  return {"inbox_imported", about(event.agent)};
}

LogEntry LogEntryBuilder::operator()(const RemainderImported& event) const {
  return {"remainder_imported", object_of({{"collection", event.collection}, {"key", event.key}})};
}

}  // namespace meshledger::inspect
