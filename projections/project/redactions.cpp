#include "mesh/core/history.hpp"
#include "projections/project/envelope.hpp"
#include "projections/project/projector.hpp"
#include "projections/queries/templates.hpp"
#include "projections/search/search.hpp"

namespace meshledger::projections {
namespace {

/// Gives the rows of an event that was read without its text what a replay would now give them.
struct Eraser {
  sqlite::Database& database;
  mesh::History history;
  Position position;

  void operator()(const auto& event) const {
    if constexpr (requires { fill_in(database, event, position); })
      fill_in(database, event, position);
  }

  void operator()(const AgentSpawned& event) const {
    database.run("UPDATE agents SET prompt = ? WHERE position = ?", event.prompt, position);
  }

  void operator()(const AttemptEnded& event) const {
    database.run("UPDATE attempts SET summary = ?, error = ? WHERE id = ?", event.summary,
                 event.error, event.attempt);
    database.run("UPDATE agents SET error = ?, output = ? WHERE id = ? AND attempt_id = ?",
                 event.error, event.output, event.agent, event.attempt);
    database.run("UPDATE diagnostics SET message = ? WHERE attempt_id = ?", Text{}, event.attempt);
  }

  void operator()(const OutcomeImported& event) const {
    database.run("UPDATE agents SET error = ?, output = ? WHERE id = ?", event.error, event.output,
                 event.agent);
    database.run("UPDATE imported_agents SET diagnostics = ? WHERE agent_id = ?",
                 diagnostics_column(event), event.agent);
  }

  void operator()(const MessageSent& event) const {
    search::reindexing(database, position, [&] {
      database.run("UPDATE messages SET payload = ? WHERE position = ?", payload_of(event),
                   position);
    });
  }

  void operator()(const PathClaimed& event) const {
    database.run("UPDATE claims SET reason = ? WHERE position = ?", event.reason, position);
  }

  void operator()(const MessageAcknowledged& event) const { erase_note(event.note); }
  void operator()(const ReceiptWritten& event) const { erase_note(event.note); }

  void operator()(const BallotCast& event) const {
    database.run("UPDATE votes SET note = ? WHERE position = ?", event.note, position);
    erase_note(event.note);
  }

  void operator()(const CouncilOpened& event) const {
    database.run("UPDATE councils SET subject = ? WHERE position = ?", event.subject, position);
    database.run("UPDATE timeline SET summary = ? WHERE position = ?", summary_column(event),
                 position);
    if (const auto resolved = history.last(mesh::keys::resolution(event.council))) {
      database.run(
          "UPDATE timeline SET summary = ? WHERE position = ?",
          fmt::format("council {}: {}", name_of(resolved->status), event.subject.content()),
          resolved->position);
    }
  }

  void operator()(const TemplateSaved& event) const {
    database.run("UPDATE templates SET description = ?, agents = ? WHERE position = ?",
                 event.description, agents_column(event), position);
  }

  void operator()(const RemainderImported& event) const {
    database.run("UPDATE remainders SET fields = ? WHERE position = ?", event.fields, position);
  }

  void operator()(const TextRedacted& event) const {
    database.run("UPDATE redactions SET reason = ? WHERE position = ?", event.reason, position);
  }

  void erase_note(const std::optional<Text>& note) const {
    database.run("UPDATE receipts SET note = ? WHERE position = ?", note, position);
  }
};

}  // namespace

void Projector::operator()(const TextRedacted& event) {
  database_.insert("redactions", {{"position", position_},
                                  {"event", event.event},
                                  {"timestamp", time_},
                                  {"reason", event.reason}});
  database_.run(
      "INSERT OR IGNORE INTO timeline (position, ts, kind, fleet_id, message_id, assurance,"
      " summary) SELECT ?, ?, 'redaction', fleet_id, message_id, ?,"
      " 'text redacted from ' || kind || ', event ' || position FROM timeline WHERE position = ?",
      position_, time_, assurance_, event.event);

  const mesh::History history{log_, position_};
  if (const auto target = history.event_at(event.event)) {
    std::visit(Eraser{.database = database_, .history = history, .position = event.event},
               target->body);
  }
}

}  // namespace meshledger::projections
