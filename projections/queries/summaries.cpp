#include "projections/queries/summaries.hpp"

#include <algorithm>

#include "mesh/councils/vote_action.hpp"
#include "platform/formats/gist.hpp"
#include "projections/queries/costs.hpp"
#include "projections/search/search.hpp"

namespace meshledger::projections {
namespace {

/// An aggregate over rows of `attempts`.
std::string has_unknown_cost() {
  return fmt::format("count(cost_micro_usd) < count(*) FILTER (WHERE input_tokens NOT NULL OR {})",
                     is_unreported_attempt);
}

constexpr std::string_view select_fleet = R"sql(
    SELECT ?1,
      CASE WHEN kind NOT NULL THEN kind WHEN name NOT NULL THEN 'team'
           WHEN fleets.id NOT NULL THEN 'fleet' WHEN stage NOT NULL THEN 'landing'
           ELSE 'thread' END,
      substr(coalesce(nullif(runs.title, ''), name, roles, landings.title, ?1), 1, ?2),
      coalesce(runs.status, fleets.status, stage),
      coalesce(fleets.repository, landings.repository), coalesce(fleets.created_at, queued_at),
      completed_at,
      first_step_at, last_step_at, agents, running,
      iif(runs.id NOT NULL, failed_tasks, failed_agents), tasks, done_tasks,
      completed_tasks - done_tasks, tokens, known_cost, has_unknown_cost
    FROM
      (SELECT group_concat(role, ', ') AS roles
       FROM (SELECT role FROM agents WHERE fleet_id = ?1 LIMIT 4)),
      (SELECT min(ts) AS first_step_at FROM timeline WHERE fleet_id = ?1),
      (SELECT max(ts) AS last_step_at FROM timeline WHERE fleet_id = ?1),
      (SELECT count(*) AS agents, count(*) FILTER (WHERE status = 'running') AS running,
              count(*) FILTER (WHERE status IN ('failed', 'interrupted')
                                 AND stopped_reason IS NOT 'cancelled') AS failed_agents
       FROM agents WHERE fleet_id = ?1),
      (SELECT count(*) AS tasks,
              count(*) FILTER (WHERE phase IN ('failed', 'timed_out')) AS failed_tasks,
              count(*) FILTER (WHERE phase = 'completed') AS completed_tasks,
              count(*) FILTER (WHERE phase = 'completed' AND ifnull((
                SELECT reported_status = 'achieved' FROM task_reports WHERE task_id = tasks.id
                ORDER BY position DESC LIMIT 1), TRUE)) AS done_tasks
       FROM tasks WHERE run_id = ?1),
      (SELECT sum(input_tokens + output_tokens) AS tokens,
              ifnull(sum(cost_micro_usd), 0) AS known_cost, {} AS has_unknown_cost
       FROM agents CROSS JOIN attempts ON agent_id = agents.id WHERE fleet_id = ?1)
    LEFT JOIN fleets ON fleets.id = ?1 LEFT JOIN runs ON runs.id = ?1
    LEFT JOIN landings ON landings.id = ?1
    WHERE fleets.id NOT NULL OR stage NOT NULL OR last_step_at NOT NULL)sql";

/// `positions` is a query that may use the parameters from the second on.
std::string select_agent_summaries(std::string_view positions) {
  return fmt::format(R"sql(
      SELECT id, fleet_id, coalesce(name, role),
        ifnull((SELECT status FROM attempts WHERE attempts.id = attempt_id), status),
        stopped_reason, runtime, started_at, completed_at, last_active_at,
        coalesce(error, substr(ifnull((SELECT summary FROM attempts WHERE attempts.id = attempt_id),
                                      iif(name <> role, role, NULL)), 1, ?1)),
        (SELECT sum(input_tokens + output_tokens) FROM attempts WHERE agent_id = agents.id),
        (SELECT ifnull(sum(cost_micro_usd), 0) FROM attempts WHERE agent_id = agents.id),
        (SELECT {} FROM attempts WHERE agent_id = agents.id),
        ifnull((SELECT reported_status FROM task_reports
                WHERE agent_id = agents.id AND reported_status <> 'achieved'),
               iif(result_contract = 'blocked' AND stopped_reason IS NULL, 'blocked', NULL)),
        (SELECT last_output_at FROM attempts WHERE attempts.id = attempt_id), NULL
      FROM agents LEFT JOIN joined_agents ON agent_id = id
      WHERE position IN ({}) ORDER BY position)sql",
                     has_unknown_cost(), positions);
}

std::vector<AgentSummary> with_gists(std::vector<AgentSummary> agents) {
  for (auto& agent : agents) {
    if (agent.remark && agent.status != AgentStatus::complete)
      agent.remark = gist_of(*agent.remark, limits::preview_characters);
  }
  return agents;
}

std::vector<FleetId> current_fleets(sqlite::Database& database, std::int64_t most) {
  // No table lists the threads, so it steps from one of the timeline's fleets to the next.
  return database.all<FleetId>(R"sql(
      WITH RECURSIVE named (fleet) AS (
        SELECT max(fleet_id) FROM timeline
        UNION ALL SELECT (SELECT max(fleet_id) FROM timeline WHERE fleet_id < fleet)
          FROM named WHERE fleet NOT NULL LIMIT ?2)
      SELECT * FROM (SELECT id FROM fleets WHERE status = 'running' ORDER BY position DESC LIMIT ?1)
      UNION SELECT * FROM (
        SELECT fleet_id FROM (SELECT * FROM timeline ORDER BY position DESC LIMIT ?2)
        WHERE kind = 'message' GROUP BY fleet_id ORDER BY max(position) DESC LIMIT ?1)
      UNION SELECT * FROM (
        SELECT fleet FROM named WHERE fleet <> '' AND fleet NOT IN (SELECT id FROM fleets)
        ORDER BY (SELECT max(ts) FROM timeline WHERE fleet_id = fleet) DESC LIMIT ?1))sql",
                               most, limits::skimmed_for_view);
}

}  // namespace

std::string_view AgentSummary::state() const {
  if (last_active_at) return completed_at ? "left" : "joined";
  if (shortfall) return name_of(*shortfall);
  if (stall) return *stall;
  if (status == AgentStatus::pending) return "queued";
  if (status == AgentStatus::interrupted) return "lost";
  const bool says_more = stopped_reason == StoppedReason::cancelled ||
                         stopped_reason == StoppedReason::budget_exhausted;
  return says_more ? name_of(stopped_reason.value_or(StoppedReason{})) : name_of(status);
}

FleetPage fleet_page(sqlite::Database& database, std::optional<Position> before,
                     std::int64_t most) {
  struct Row {
    FleetId id;
    std::uint64_t position = 0;
  };
  FleetPage page;
  auto rows = database.all<Row>(
      "SELECT id, position FROM fleets WHERE position < ? ORDER BY position DESC LIMIT ?",
      before.value_or(Position{INT64_MAX}), most + 1);
  if (std::ssize(rows) > most) {
    rows.pop_back();
    page.older = Position{rows.back().position};
  }
  for (auto& row : rows) page.fleets.push_back(std::move(row.id));
  if (before) return page;
  for (auto& fleet : current_fleets(database, most)) {
    if (std::ranges::count(page.fleets, fleet) == 0) page.fleets.push_back(std::move(fleet));
  }
  return page;
}

std::int64_t count_fleets(sqlite::Database& database) {
  return database
      .first<std::int64_t>(
          "SELECT count(*) FROM (SELECT id FROM fleets"
          " UNION SELECT DISTINCT fleet_id FROM timeline WHERE fleet_id <> '')")
      .value_or(0);
}

std::optional<FleetOverview> fleet_overview(sqlite::Database& database, const FleetId& fleet) {
  return database.first<FleetOverview>(fmt::format(select_fleet, has_unknown_cost()), fleet,
                                       preview_fetch_characters);
}

std::vector<AgentSummary> agent_summaries(sqlite::Database& database,
                                          const std::optional<FleetId>& fleet, std::int64_t most) {
  const auto sql = select_agent_summaries(
      fleet ? "SELECT position FROM agents WHERE fleet_id = ?2"
              " ORDER BY status IN ('pending', 'running') DESC, position DESC LIMIT ?3"
            : "SELECT position FROM agents ORDER BY position DESC LIMIT ?3");
  return with_gists(database.all<AgentSummary>(sql, preview_fetch_characters, fleet, most));
}

std::optional<AgentSummary> agent_summary(sqlite::Database& database, const AgentId& agent) {
  const auto sql = select_agent_summaries("SELECT position FROM agents WHERE id = ?2");
  const auto found = with_gists(database.all<AgentSummary>(sql, preview_fetch_characters, agent));
  return found.empty() ? std::nullopt : std::optional{found.front()};
}

std::vector<AttemptSpan> attempt_spans_of(sqlite::Database& database, const AgentId& agent) {
  return database.all<AttemptSpan>(
      "SELECT started_at, ended_at, status FROM attempts"
      " WHERE agent_id = ? AND started_at NOT NULL ORDER BY position DESC LIMIT ?",
      agent, limits::listed_in_view);
}

std::vector<MessageSummary> message_summaries(sqlite::Database& database, const FleetId& fleet,
                                              Time from, Time to, std::int64_t most) {
  const auto sql = fmt::format(R"sql(
      SELECT id, messages.fleet_id, from_agent_id, type, timestamp, acknowledged,
        councils.position NOT NULL, substr(ifnull(subject, {}), 1, ?5)
      FROM timeline CROSS JOIN messages USING (position)
        LEFT JOIN councils ON councils.message_id = id
      WHERE timeline.fleet_id = ?1 AND ts >= ?2 AND ts < ?3
      ORDER BY ts DESC, timeline.position DESC LIMIT ?4)sql",
                               search::message_text_sql);
  return database.all<MessageSummary>(sql, fleet, from, to, most, preview_fetch_characters);
}

std::vector<MessageId> councils_of(sqlite::Database& database, const FleetId& fleet,
                                   std::int64_t most) {
  return database.all<MessageId>(
      "SELECT message_id FROM councils WHERE fleet_id = ? ORDER BY position DESC LIMIT ?", fleet,
      most);
}

std::vector<ReceiptRow> latest_receipts(sqlite::Database& database,
                                        const std::optional<FleetId>& fleet, std::int64_t most) {
  const auto sql = fmt::format(
      "SELECT r.message_id, r.agent_id, r.action, timestamp, r.assurance, substr(note, 1, ?3)"
      " FROM {} r.position DESC LIMIT ?2",
      fleet ? "(SELECT position FROM timeline WHERE fleet_id = ?1 ORDER BY ts DESC LIMIT ?2 + ?4)"
              " CROSS JOIN receipts AS r USING (position) ORDER BY"
            : "receipts AS r WHERE ?4 ORDER BY");
  return database.all<ReceiptRow>(sql, fleet, most, preview_fetch_characters,
                                  limits::skimmed_for_view);
}

std::string action_in(const ReceiptRow& receipt) {
  const auto vote = mesh::VoteAction::parse(receipt.action);
  return vote ? vote->description() : receipt.action;
}

std::vector<std::uint64_t> latest_positions(sqlite::Database& database, const FleetId& fleet,
                                            std::int64_t most) {
  return database.all<std::uint64_t>(
      "SELECT position FROM timeline WHERE fleet_id = ? ORDER BY ts DESC, position DESC LIMIT ?",
      fleet, most);
}

std::vector<FleetId> fleets_like(sqlite::Database& database, const std::string& words) {
  return database.all<FleetId>(R"sql(
      SELECT id FROM fleets WHERE id = ?1 OR substr(id, -8) = ?1
      UNION SELECT * FROM (SELECT fleet_id FROM timeline WHERE fleet_id = ?1 LIMIT 1)
      UNION SELECT id
        FROM (SELECT id, name FROM fleets ORDER BY position DESC LIMIT ?2) AS newest
          LEFT JOIN runs USING (id)
        WHERE instr(lower(coalesce(nullif(title, ''), name, (
          SELECT group_concat(role, ', ')
          FROM (SELECT role FROM agents WHERE fleet_id = newest.id LIMIT 4)))), lower(?1))
      UNION SELECT id FROM (SELECT * FROM landings ORDER BY position DESC LIMIT ?2)
        WHERE id = fleet_id AND (instr(lower(title), lower(?1)) OR substr(id, -8) = ?1)
      UNION SELECT fleet_id
        FROM (SELECT fleet_id, kind FROM timeline ORDER BY position DESC LIMIT ?2)
        WHERE kind = 'message' AND instr(lower(fleet_id), lower(?1))
          AND fleet_id NOT IN (SELECT id FROM fleets)
      ORDER BY 1 DESC LIMIT ?3)sql",
                               words, limits::skimmed_for_view, limits::listed_in_view);
}

std::vector<AgentSummary> agents_like(sqlite::Database& database, const std::string& words) {
  const auto sql = select_agent_summaries(R"sql(
      SELECT position FROM agents WHERE id = ?2 OR substr(id, -8) = ?2
      UNION SELECT position
        FROM (SELECT position, id, fleet_id, role FROM agents ORDER BY position DESC LIMIT ?3)
          LEFT JOIN joined_agents ON agent_id = id
        WHERE instr(lower(role || ' ' || ifnull(name, '')), lower(?2))
          OR (instr(?2, '/') AND instr(lower(
            (SELECT name FROM fleets WHERE fleets.id = fleet_id) || '/' || ifnull(name, role)),
            lower(?2)))
      ORDER BY 1 DESC LIMIT ?4)sql");
  return with_gists(database.all<AgentSummary>(sql, preview_fetch_characters, words,
                                               limits::skimmed_for_view, limits::listed_in_view));
}

}  // namespace meshledger::projections
