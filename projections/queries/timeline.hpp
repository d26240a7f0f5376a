#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mesh/core/scope.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::projections {

struct TimelineRow {
  std::uint64_t position = 0;
  Time time;
  std::string kind;
  FleetId fleet;
  /// Or whatever else `subject_key` names.
  MessageId message;
  /// Who sent, proposed or responded, or whose work it is.
  std::optional<AgentId> agent;
  std::optional<AgentId> recipient;
  std::optional<std::string> action;
  Assurance assurance{};
  std::string summary;

  /// Whether an agent did this about a message. Then the summary ends with 8 characters of its id.
  bool is_response() const { return kind == "receipt" || kind == "seen"; }
  /// Whether it is about no message, but the thing that its kind names.
  bool is_step() const {
    return kind == "run" || kind == "task" || kind == "letter" || is_on_work();
  }
  /// Whether it tells of a change on its way to its target.
  bool is_on_work() const {
    return kind == "test_run" || kind == "revision" || kind == "landing" || kind == "discard";
  }
  /// What JSON calls `message`.
  std::string subject_key() const;
};

inline constexpr std::array<std::string_view, 13> timeline_kinds{
    "message", "seen",   "receipt",  "council_open", "council_resolve", "redaction", "run",
    "task",    "letter", "test_run", "revision",     "landing",         "discard"};

/// What a timeline does not prove, in MeshFleet's words. `verify` is what checks it.
inline constexpr std::array timeline_nonclaims{"authenticity", "completeness", "tamper_evidence",
                                               "authenticated_provenance", "external_time"};

/// Each part that is set narrows the timeline. Times satisfy `from <= time < to`.
struct TimelineWindow {
  std::optional<FleetId> fleet{};
  /// Keeps the repository's fleets, councils, test runs and landings.
  std::optional<Repository> repository{};
  std::optional<Time> from{};
  std::optional<Time> to{};
  /// Keeps what the agent did, and the messages that it was sent.
  std::optional<AgentId> agent{};
  std::optional<std::string> kind{};

  /// Starts after the row of this event, which must have one.
  std::optional<Position> after{};
  std::optional<std::int64_t> most_rows{};
  mesh::Scope scope{};
};

/// In MeshFleet's order: by time, kind, message, agent and action. The other steps
/// come last in their millisecond, in the order in which they were taken.
std::vector<TimelineRow> timeline(sqlite::Database& database, const TimelineWindow& window);
void for_each_row(sqlite::Database& database, const TimelineWindow& window,
                  const std::function<void(TimelineRow)>& visit);

/// A fleet's newest rows for which `is_on_work` holds, newest first.
std::vector<TimelineRow> latest_work_steps(sqlite::Database& database, const FleetId& fleet,
                                           std::int64_t most);

/// The row's summary. That of a council quotes its subject, and so is made again from the log.
std::string logged_summary(const mesh::History& history, const TimelineRow& row);

bool has_timeline_row(sqlite::Database& database, Position event);

}  // namespace meshledger::projections
