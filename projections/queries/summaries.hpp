#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "projections/queries/queries.hpp"
#include "schema/limits.hpp"
#include "schema/usage.hpp"

/// Brief rows for people who watch. Each list is bounded, and each long text is cut to a preview.
namespace meshledger::projections {

/// One character more than is shown, so that whoever shows it can tell that it goes on.
inline constexpr std::int64_t preview_fetch_characters = limits::preview_characters + 1;

struct FleetOverview {
  FleetId id;
  /// `fleet`, `team`, `goal`, `orchestration` or `landing`; or `thread` for an id that only
  /// messages name.
  std::string kind;
  /// A run's title, a team's name, or the first roles.
  std::string title;
  std::optional<std::string> status;
  std::optional<Repository> repository;
  std::optional<Time> created_at;
  std::optional<Time> completed_at;
  /// Of its timeline.
  std::optional<Time> first_step_at;
  std::optional<Time> last_step_at;
  std::int64_t agents = 0;
  std::int64_t running = 0;
  /// A run's tasks, or any other fleet's workers. What was cancelled has not failed.
  std::int64_t failed = 0;
  std::int64_t tasks = 0;
  /// Those that completed, and did not report that they fell short.
  std::int64_t done_tasks = 0;
  /// Those that completed, and reported `not_achieved` or `blocked`.
  std::int64_t unachieved_tasks = 0;
  std::optional<std::int64_t> tokens;
  std::int64_t known_cost = 0;
  bool has_unknown_cost = false;

  CostSum cost() const { return {.known = known_cost, .is_partial = has_unknown_cost}; }
};

struct AgentSummary {
  AgentId id;
  FleetId fleet;
  /// A joined agent's name, or a worker's role.
  std::string name;
  AgentStatus status{};
  std::optional<StoppedReason> stopped_reason;
  std::optional<std::string> runtime;
  std::optional<Time> started_at;
  std::optional<Time> completed_at;
  /// Only a joined agent has one.
  std::optional<Time> last_active_at;
  /// The gist of its error, or else its summary, or else a joined agent's role.
  std::optional<std::string> remark;
  std::optional<std::int64_t> tokens;
  std::int64_t known_cost = 0;
  bool has_unknown_cost = false;
  /// What a run's worker reported, unless that was `achieved`. Any worker may be `blocked`.
  std::optional<ReportedStatus> shortfall;
  /// Of its latest attempt. While that runs only its files have these two; see mcp/status.
  std::optional<Time> last_output_at;
  /// `silent` or `stuck`.
  std::optional<std::string> stall;

  CostSum cost() const { return {.known = known_cost, .is_partial = has_unknown_cost}; }
  /// Its status, or where that says more its shortfall, `joined`, `left`, `queued`, its stall,
  /// `lost`, `cancelled` or `budget_exhausted`.
  std::string_view state() const;
};

/// An attempt that has started.
struct AttemptSpan {
  Time started_at;
  std::optional<Time> ended_at;
  AgentStatus status{};
};

struct MessageSummary {
  MessageId id;
  FleetId fleet;
  AgentId sender;
  MessageType type{};
  Time timestamp;
  bool acknowledged = false;
  bool is_proposal = false;
  /// Of its payload, or of a proposal's subject.
  std::string preview;
};

/// One page of fleets, newest first.
struct FleetPage {
  std::vector<FleetId> fleets;
  /// Where the next page begins, if there is one.
  std::optional<Position> older;
};

/// The first page also has older fleets that still run or were lately spoken in, and the threads.
FleetPage fleet_page(sqlite::Database& database, std::optional<Position> before, std::int64_t most);
/// With the threads. It reads the whole timeline.
std::int64_t count_fleets(sqlite::Database& database);
/// Nothing if neither a fleet nor a message has this id.
std::optional<FleetOverview> fleet_overview(sqlite::Database& database, const FleetId& fleet);

/// The newest agents of one fleet or of all, oldest first. A fleet's live ones are kept first.
std::vector<AgentSummary> agent_summaries(sqlite::Database& database,
                                          const std::optional<FleetId>& fleet, std::int64_t most);
std::optional<AgentSummary> agent_summary(sqlite::Database& database, const AgentId& agent);
std::vector<AttemptSpan> attempt_spans_of(sqlite::Database& database, const AgentId& agent);

/// A fleet's newest messages with `from <= time < to`, newest first.
std::vector<MessageSummary> message_summaries(sqlite::Database& database, const FleetId& fleet,
                                              Time from, Time to, std::int64_t most);
/// Newest first, as is the next.
std::vector<MessageId> councils_of(sqlite::Database& database, const FleetId& fleet,
                                   std::int64_t most);
std::vector<ReceiptRow> latest_receipts(sqlite::Database& database,
                                        const std::optional<FleetId>& fleet, std::int64_t most);
/// Its action, with a vote put in words.
std::string action_in(const ReceiptRow& receipt);
/// Of the fleet's newest rows in the timeline.
std::vector<std::uint64_t> latest_positions(sqlite::Database& database, const FleetId& fleet,
                                            std::int64_t most);

/// Those of the newest whose title, role or address holds `words`, and any that has them as its id.
std::vector<FleetId> fleets_like(sqlite::Database& database, const std::string& words);
std::vector<AgentSummary> agents_like(sqlite::Database& database, const std::string& words);

}  // namespace meshledger::projections
