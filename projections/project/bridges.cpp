
#include "mesh/letters/rules.hpp"
#include "platform/formats/json/json.hpp"
#include "projections/project/projector.hpp"

namespace meshledger::projections {
namespace {

// Each of these writes the text of the event at `position` into the row that it made or changed.

void write_text(sqlite::Database& database, const A2aMessageReceived& event, Position position) {
  JsonArray parts;
  for (const auto& [content, is_data] : event.parts)
    parts.emplace_back(object_of({{is_data ? "data" : "text", content.content()}}));
  database.run("UPDATE a2a_messages SET parts = ? WHERE position = ?",
               to_verbatim_text(std::move(parts)), position);
}

void write_text(sqlite::Database& database, const LetterFiled& event, Position position) {
  database.run("UPDATE letters SET subject = ?, body = ? WHERE position = ?", event.subject,
               event.body, position);
}

}  // namespace

void Projector::operator()(const A2aMessageReceived& event) const {
  database_.insert("a2a_messages", {{"position", position_},
                                    {"task_id", event.task},
                                    {"addressee", event.addressee},
                                    {"context_id", event.context},
                                    {"message_id", event.message},
                                    {"timestamp", time_}});
  write_text(database_, event, position_);
}

void Projector::operator()(const LetterFiled& event) const {
  database_.insert("letters", {{"position", position_},
                               {"id", event.letter},
                               {"sender", event.sender},
                               {"recipient", event.recipient},
                               {"type", mesh::label_of(event.type)},
                               {"reply_to", event.reply_to},
                               {"automatic", event.automatic},
                               {"found", event.was_found},
                               {"filed_at", time_},
                               {"filed_by", actor_}});
  write_text(database_, event, position_);
  add_letter_to_timeline(position_, event.was_found ? "found" : "sent");
}

void Projector::operator()(const LetterRead& event) const {
  database_.run("UPDATE letters SET read_at = ?, read_by = ? WHERE position = ?", time_, actor_,
                event.filing);
  add_letter_to_timeline(event.filing, "read");
}

/// Whoever recorded it, the names on a letter are only its own word.
void Projector::add_letter_to_timeline(Position filing, std::string_view action) const {
  database_.run(
      "INSERT OR IGNORE INTO timeline (position, ts, kind, fleet_id, message_id, agent_id,"
      " to_agent_id, action, assurance, summary)"
      " SELECT ?1, ?2, 'letter', '', id, sender, recipient, ?3, 'asserted',"
      " type || ' ' || sender || '→' || recipient || ' ' || ?3"
      " FROM letters WHERE position = ?4",
      position_, time_, action, filing);
}

void TextEraser::operator()(const A2aMessageReceived& event) const {
  write_text(database, event, position);
}

void TextEraser::operator()(const LetterFiled& event) const {
  write_text(database, event, position);
}

}  // namespace meshledger::projections
