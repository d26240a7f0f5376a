#include "inspect/views/log_entries/log_entry_builder.hpp"
#include "mesh/letters/rules.hpp"

namespace meshledger::inspect {
namespace {

JsonObject about_letter(const LetterFiled& letter) {
  return object_of({{"letter_id", letter.letter},
                    {"from", letter.sender},
                    {"to", letter.recipient},
                    {"type", mesh::label_of(letter.type)}});
}

}  // namespace

LogEntry LogEntryBuilder::operator()(const A2aMessageReceived& event) const {
  return {"a2a_message_received", object_of({{"fleet_id", event.task},
                                             {"addressee", event.addressee},
                                             {"context_id", event.context}})};
}

LogEntry LogEntryBuilder::operator()(const LetterFiled& event) const {
  return {event.was_found ? "letter_found" : "letter_sent", about_letter(event)};
}

LogEntry LogEntryBuilder::operator()(const LetterRead& event) const {
  return {"letter_read",
          about_letter(mesh::letter_at(history, event.filing).value_or(LetterFiled{}))};
}

}  // namespace meshledger::inspect
