#pragma once

#include <optional>
#include <string_view>

#include "mesh/core/history.hpp"
#include "platform/sqlite/sqlite.hpp"
#include "schema/event_kinds.hpp"

namespace meshledger::projections {

/// A timeline's row about a change on its way to its target.
struct WorkStep {
  std::string_view kind;
  /// The id of the test run, the agent, the landing or the commit.
  std::string_view subject;
  std::string_view action;
  std::string summary;
  std::optional<AgentId> agent{};
  /// By default the agent's.
  std::optional<FleetId> fleet{};
  /// Decides who is shown the row, since it may belong to no fleet.
  std::optional<Repository> repository{};
};

/// Writes the rows of one event. Each feature defines the operators for its kinds in its own file.
class Projector {
 public:
  Projector(sqlite::Database& database, const eventlog::Snapshot& log, const Event& event)
      : database_{database},
        log_{log},
        position_{event.position},
        time_{event.happened_at()},
        stated_time_{event.actor.is_imported() ? event.original_time : event.time},
        actor_{event.actor.id},
        assurance_{event.actor.assurance} {}

  MESHLEDGER_OPERATOR_FOR_EACH_KIND(void);

 private:
  /// Also has the next event, which may note the repository of this one.
  mesh::History history_with_next() const { return {log_, position_.next().next()}; }

  void add_findings(const AttemptEnded& ending) const;
  void set_budget(const Account& account, const Budget& budget) const;
  /// `models` is all that the attempt has used so far.
  void add_charges(const AttemptId& attempt, const AgentId& agent,
                   const std::vector<ModelUsage>& models) const;
  void add_charge(const AttemptId& attempt, const AgentId& agent, const std::string& model,
                  const Usage& before, const Usage& after) const;
  /// For an agent that has left, or one of whose attempts is over.
  void end_claims_of(const AgentId& agent) const;
  void take_from_inbox(const MessageId& message, const AgentId& agent) const;
  void add_receipt(const ReceiptWritten& receipt, std::string_view described) const;
  /// The timeline's row for something that an agent did about a message.
  void add_response(std::string_view kind, const MessageId& message, const AgentId& agent,
                    std::optional<std::string_view> action, std::string_view described) const;

  void add_to_timeline(const WorkStep& step) const;
  void add_letter_to_timeline(Position filing, std::string_view action) const;

  // MeshFleet shows the course of a discussion as receipts.
  void add_turn(const MessageSent& message, const Turn& turn) const;
  /// These two do nothing for an attempt that is at no turn, or has replied.
  void advance_wake(const AttemptId& attempt, WakeState state,
                    const std::optional<MessageId>& reply = std::nullopt) const;
  void end_wake(const AttemptEnded& ending) const;

  sqlite::Database& database_;
  const eventlog::Snapshot& log_;
  Position position_;
  Time time_;
  /// Absent where an imported record did not say when something happened.
  std::optional<Time> stated_time_;
  const AgentId& actor_;
  Assurance assurance_;
};

/// Takes a redacted event's text out of every row that holds it. An operator is given the event
/// without its text, and must leave the rows as a rebuild would now make them. Only a kind that
/// has a Text field needs one.
struct TextEraser {
  sqlite::Database& database;
  /// The events before the redaction.
  mesh::History history;
  /// That of the redacted event.
  Position position;

  MESHLEDGER_OPERATOR_FOR_EACH_KIND(void);
};

// What goes into the columns that hold text among other things, and so change when it is redacted.
std::string summary_column(const CouncilOpened& council);
std::string diagnostics_column(const OutcomeImported& outcome);

/// A JSON array.
std::string list_column(const std::vector<std::string>& items);

}  // namespace meshledger::projections
