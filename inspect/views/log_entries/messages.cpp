#include "inspect/views/log_entries/log_entry_builder.hpp"

namespace meshledger::inspect {

LogEntry LogEntryBuilder::operator()(const MessageSent& event) const {
  return {"message_sent", about(event.message, {{"agent_id", event.sender},
                                                {"type", event.type},
                                                {"recipients", event.recipients}})};
}

LogEntry LogEntryBuilder::operator()(const MessageSeen& event) const {
  return {"message_seen", about(event.message, {{"agent_id", event.agent}})};
}

LogEntry LogEntryBuilder::operator()(const MessageAcknowledged& event) const {
  return receipt_entry(event.message, event.agent, "ack");
}

LogEntry LogEntryBuilder::operator()(const MailSigned& event) const {
  return {"mail_signed", object_of({{"agent_id", event.agent},
                                    {"from_event", event.first.index},
                                    {"public_key", event.seal.key.hex()}})};
}

LogEntry LogEntryBuilder::operator()(const ReceiptWritten& event) const {
  return receipt_entry(event.message, event.agent, event.action);
}

LogEntry LogEntryBuilder::operator()(const DiscussionEscalated& event) const {
  return {"discussion_escalated", about(event.head, {{"discussion_id", event.discussion}})};
}

}  // namespace meshledger::inspect
