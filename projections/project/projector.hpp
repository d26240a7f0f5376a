#pragma once

#include <optional>
#include <string_view>

#include "eventlog/snapshot.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::projections {

/// Writes the rows of one event. Each group of kinds has a file of its own.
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

  void operator()(const LedgerCreated& /*event*/) {}
  void operator()(const RequestKeyed& /*event*/) {}

  void operator()(const FleetCreated& event);
  void operator()(const FleetStatusChanged& event);
  void operator()(const FleetTimeoutSet& event);
  void operator()(const AgentSpawned& event);
  void operator()(const AgentJoined& event);
  void operator()(const RoleChanged& event);
  void operator()(const AgentLeft& event);

  void operator()(const PathClaimed& event);
  void operator()(const ClaimEnded& event);

  void operator()(const AttemptQueued& event);
  void operator()(const AttemptStarted& event);
  void operator()(const WorkerLaunched& event);
  void operator()(const SessionReported& event);
  void operator()(const StopRequested& event);
  void operator()(const AttemptEnded& event);

  void operator()(const MessageSent& event);
  void operator()(const MessageSeen& event);
  void operator()(const MessageAcknowledged& event);
  void operator()(const ReceiptWritten& event);

  void operator()(const CouncilOpened& event);
  void operator()(const BallotCast& event);
  void operator()(const CouncilResolved& event);
  void operator()(const ApproverEnrolled& event);
  void operator()(const ApproverReleased& event);

  void operator()(const DiscussionEscalated& event);

  void operator()(const CapabilityRegistered& event);
  void operator()(const TemplateSaved& event);
  void operator()(const RoutingOutcomeRecorded& event);
  void operator()(const WorkReceiptRecorded& event);

  void operator()(const RunOpened& event);
  void operator()(const RunMoved& event);
  void operator()(const RunPatched& event);
  void operator()(const GraphOpened& event);
  void operator()(const GraphStopped& /*event*/) {}
  void operator()(const GraphEnded& event);
  void operator()(const TaskAdded& event);
  void operator()(const TaskMoved& event);
  void operator()(const TaskReported& event);
  void operator()(const DelegationMoved& event);

  void operator()(const A2aMessageReceived& event);
  void operator()(const LetterFiled& event);
  void operator()(const LetterRead& event);

  void operator()(const ImportBegan& /*event*/) {}
  void operator()(const OutcomeImported& event);
  void operator()(const InboxImported& event);
  void operator()(const RemainderImported& event);
  void operator()(const AgentLost& event);

  void operator()(const TextRedacted& event);

 private:
  void add_findings(const AttemptEnded& ending);
  /// For an agent that has left, or one of whose attempts is over.
  void end_claims_of(const AgentId& agent);
  void take_from_inbox(const MessageId& message, const AgentId& agent);
  void add_receipt(const ReceiptWritten& receipt, std::string_view described);
  /// The timeline's row for something that an agent did about a message.
  void add_response(std::string_view kind, const MessageId& message, const AgentId& agent,
                    std::optional<std::string_view> action, std::string_view described);

  void add_letter_to_timeline(Position filing, std::string_view action);

  // MeshFleet shows the course of a discussion as receipts.
  void add_turn(const MessageSent& message, const Turn& turn);
  /// These two do nothing for an attempt that is at no turn, or has replied.
  void advance_wake(const AttemptId& attempt, WakeState state,
                    const std::optional<MessageId>& reply = std::nullopt);
  void end_wake(const AttemptEnded& ending);

  sqlite::Database& database_;
  const eventlog::Snapshot& log_;
  Position position_;
  Time time_;
  /// Absent where an imported record did not say when something happened.
  std::optional<Time> stated_time_;
  const AgentId& actor_;
  Assurance assurance_;
};

// What goes into the columns that hold text among other things, and so change when it is redacted.
std::string summary_column(const CouncilOpened& council);
std::string diagnostics_column(const OutcomeImported& outcome);

// These write the text of the event at `position` into the row that it has made or changed.
void fill_in(sqlite::Database& database, const RunOpened& event, Position position);
void fill_in(sqlite::Database& database, const RunPatched& event, Position position);
void fill_in(sqlite::Database& database, const TaskAdded& event, Position position);
void fill_in(sqlite::Database& database, const TaskMoved& event, Position position);
void fill_in(sqlite::Database& database, const TaskReported& event, Position position);
void fill_in(sqlite::Database& database, const A2aMessageReceived& event, Position position);
void fill_in(sqlite::Database& database, const LetterFiled& event, Position position);

/// A JSON array.
std::string list_column(const std::vector<std::string>& items);

}  // namespace meshledger::projections
