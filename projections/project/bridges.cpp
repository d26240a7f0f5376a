
#include "mesh/letters/rules.hpp"
#include "platform/formats/json/json.hpp"
#include "projections/project/projector.hpp"

namespace meshledger::projections {

void Projector::operator()(const A2aMessageReceived& event) {
  database_.insert("a2a_messages", {{"position", position_},
                                    {"task_id", event.task},
                                    {"addressee", event.addressee},
                                    {"context_id", event.context},
                                    {"message_id", event.message},
                                    {"timestamp", time_}});
  fill_in(database_, event, position_);
}

void fill_in(sqlite::Database& database, const A2aMessageReceived& event, Position position) {
  JsonArray parts;
  for (const auto& [content, is_data] : event.parts)
    parts.emplace_back(object_of({{is_data ? "data" : "text", content.content()}}));
  database.run("UPDATE a2a_messages SET parts = ? WHERE position = ?",
               to_verbatim_text(std::move(parts)), position);
}

void Projector::operator()(const LetterFiled& event) {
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
  fill_in(database_, event, position_);
  add_letter_to_timeline(position_, event.was_found ? "found" : "sent");
}

void fill_in(sqlite::Database& database, const LetterFiled& event, Position position) {
  database.run("UPDATE letters SET subject = ?, body = ? WHERE position = ?", event.subject,
               event.body, position);
}

void Projector::operator()(const LetterRead& event) {
  database_.run("UPDATE letters SET read_at = ?, read_by = ? WHERE position = ?", time_, actor_,
                event.filing);
  add_letter_to_timeline(event.filing, "read");
}

/// Whoever recorded it, the names on a letter are only its own word.
void Projector::add_letter_to_timeline(Position filing, std::string_view action) {
  database_.run(
      "INSERT OR IGNORE INTO timeline (position, ts, kind, fleet_id, message_id, agent_id,"
      " to_agent_id, action, assurance, summary)"
      " SELECT ?1, ?2, 'letter', '', id, sender, recipient, ?3, 'asserted',"
      " type || ' ' || sender || '→' || recipient || ' ' || ?3"
      " FROM letters WHERE position = ?4",
      position_, time_, action, filing);
}

}  // namespace meshledger::projections
