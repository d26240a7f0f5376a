#include "inspect/views/log_entries/log_entry_builder.hpp"

namespace meshledger::inspect {

LogEntry LogEntryBuilder::operator()(const LedgerCreated& event) const {
  return {"ledger_created", object_of({{"ledger_id", event.ledger}})};
}

LogEntry LogEntryBuilder::operator()(const RequestKeyed& event) const {
  return {"request_keyed", object_of({{"tool", event.tool}})};
}

LogEntry LogEntryBuilder::operator()(const TextRedacted& event) const {
  return {"text_redacted",
          object_of({{"of_event", event.event.index}, {"reason", event.reason.content()}})};
}

}  // namespace meshledger::inspect
