#include "projections/project/projector.hpp"
#include "schema/codec/holds_text.hpp"

namespace meshledger::projections {

void Projector::operator()(const TextRedacted& event) const {
  database_.insert("redactions", {{"position", position_},
                                  {"event", event.event},
                                  {"timestamp", time_},
                                  {"reason", event.reason}});
  database_.run(
      "INSERT OR IGNORE INTO timeline (position, ts, kind, fleet_id, message_id, assurance,"
      " repository, summary) SELECT ?, ?, 'redaction', fleet_id, message_id, ?, repository,"
      " 'text redacted from ' || kind || ', event ' || position FROM timeline WHERE position = ?",
      position_, time_, assurance_, event.event);

  const mesh::History history{log_, position_};
  const auto target = history.event_at(event.event);
  if (!target) return;
  const TextEraser erase{.database = database_, .history = history, .position = event.event};
  std::visit(
      [&erase]<class Kind>(const Kind& body) {
        if constexpr (holds_text<Kind>()) erase(body);
      },
      target->body);
}

void TextEraser::operator()(const TextRedacted& event) const {
  database.run("UPDATE redactions SET reason = ? WHERE position = ?", event.reason, position);
}

}  // namespace meshledger::projections
