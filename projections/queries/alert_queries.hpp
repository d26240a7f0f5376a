#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/sqlite/sqlite.hpp"
#include "schema/events.hpp"

/// What has gone wrong lately, as far as the tables tell. Each list is bounded, and newest first.
namespace meshledger::projections {

/// Of a fleet's worker, or of a run's task, which speaks for its workers.
struct Failure {
  FleetId fleet;
  std::optional<TaskId> task;
  std::optional<AgentId> agent;
  std::string name;
  Time time;
  /// Its supervisor was lost.
  bool is_loss = false;
  /// Of a task that completed, but not as `achieved`.
  std::optional<ReportedStatus> reported;
  /// The start of the error or of the report, or the kind of failure.
  std::string cause;
};

/// What was cancelled or discarded is left out, as are tasks that only lacked a dependency. Once a
/// task's worker has been revised, it speaks for itself.
std::vector<Failure> failures_since(sqlite::Database& database, Time start);

/// A landing that needs a person: it awaits approval, or it has ended without landing.
struct StalledLanding {
  LandingId id;
  FleetId fleet;
  std::string title;
  LandingStage stage{};
  Time time;
  std::optional<MessageId> council;
  /// The start of its note.
  std::string reason;
};

/// A refusal is left out once its work has been queued again, revised or discarded.
std::vector<StalledLanding> landings_stalled_since(sqlite::Database& database, Time start);

/// A worker with a diagnostic of some code.
struct WarnedWorker {
  FleetId fleet;
  AgentId agent;
  std::string role;
  Time time;
  /// The first such.
  std::string message;
};

std::vector<WarnedWorker> workers_warned_since(sqlite::Database& database, std::string_view code,
                                               Time start);

/// The oldest message that an agent has not acknowledged. A proposal asks for a vote instead.
struct UnacknowledgedMail {
  AgentId agent;
  std::string name;
  MessageId message;
  FleetId fleet;
  Time sent_at;
  std::string preview;
};

/// Of agents that have not ended, or ended after `ended_after`.
std::vector<UnacknowledgedMail> mail_older_than(sqlite::Database& database, Time sent_before,
                                                Time ended_after);

}  // namespace meshledger::projections
