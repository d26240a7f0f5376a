#pragma once

#include <optional>
#include <string_view>

#include "projections/sqlite.hpp"

namespace meshledger::projections {

/// Writes the rows of one event. Each group of kinds has a file of its own.
class Projector {
 public:
  Projector(sqlite::Database& database, const Event& event)
      : database_{database},
        position_{event.position},
        time_{event.happened_at()},
        assurance_{event.actor.assurance} {}

  void operator()(const LedgerCreated& /*event*/) {}
  void operator()(const RequestKeyed& /*event*/) {}

  void operator()(const FleetCreated& event);
  void operator()(const FleetStatusChanged& event);
  void operator()(const FleetTimeoutSet& event);
  void operator()(const AgentSpawned& event);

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

  void operator()(const DiscussionEscalated& event);

 private:
  void add_findings(const AttemptEnded& ending);
  void add_receipt(const ReceiptWritten& receipt, std::string_view described);
  /// The timeline's row for something that an agent did about a message.
  void add_response(std::string_view kind, const MessageId& message, const AgentId& agent,
                    std::optional<std::string_view> action, std::string_view described);

  // MeshFleet shows the course of a discussion as receipts.
  void add_turn(const MessageSent& message, const Turn& turn);
  /// These two do nothing for an attempt that is at no turn, or has replied.
  void advance_wake(const AttemptId& attempt, WakeState state,
                    const std::optional<MessageId>& reply = std::nullopt);
  void end_wake(const AttemptEnded& ending);

  sqlite::Database& database_;
  Position position_;
  Time time_;
  Assurance assurance_;
};

}  // namespace meshledger::projections
