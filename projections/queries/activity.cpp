#include "projections/queries/activity.hpp"

#include "projections/queries/costs.hpp"
#include "schema/limits.hpp"

namespace meshledger::projections {

std::vector<Teammate> teammates_in(sqlite::Database& database, const mesh::Scope& scope) {
  const auto [own, other] = scope.pair();
  return database.all<Teammate>(R"sql(
      SELECT agents.id, fleet_id, fleets.name || '/' || joined_agents.name,
        iif(role = joined_agents.name, '', role), started_at, last_active_at
      FROM fleets INDEXED BY live_fleets
      CROSS JOIN agents INDEXED BY present_agents ON fleet_id = fleets.id
      CROSS JOIN joined_agents ON agent_id = agents.id
      WHERE fleets.status = 'running' AND fleets.name NOT NULL AND agents.completed_at IS NULL
        AND (?1 OR repository IS ?2 OR repository IS ?3)
      ORDER BY last_active_at DESC LIMIT ?4)sql",
                                scope.is_whole(), own, other, limits::listed_in_view);
}

std::vector<RunId> runs_under_way(sqlite::Database& database, const mesh::Scope& scope) {
  const auto [own, other] = scope.pair();
  return database.all<RunId>(R"sql(
      SELECT runs.id FROM fleets INDEXED BY live_fleets CROSS JOIN runs ON runs.id = fleets.id
      WHERE fleets.status = 'running' AND runs.status <> 'open'
        AND (?1 OR repository IS ?2 OR repository IS ?3)
      ORDER BY fleets.position DESC LIMIT ?4)sql",
                             scope.is_whole(), own, other, limits::listed_in_view);
}

std::vector<MessageId> open_councils(sqlite::Database& database, const mesh::Scope& scope,
                                     Time now) {
  const auto [own, other] = scope.pair();
  return database.all<MessageId>(R"sql(
      SELECT message_id FROM (
        SELECT *, ifnull(repository, (SELECT repository FROM fleets WHERE id = fleet_id)) AS home
        FROM councils INDEXED BY open_councils WHERE status = 'open' AND NOT is_review)
      WHERE ifnull(deadline > ?4, TRUE) AND (?1 OR home IS ?2 OR home IS ?3)
      ORDER BY deadline NULLS LAST, position DESC LIMIT ?5)sql",
                                 scope.is_whole(), own, other, now, limits::skimmed_for_view);
}

Spending spending_since(sqlite::Database& database, const mesh::Scope& scope, Time start) {
  const auto [own, other] = scope.pair();
  const auto query = fmt::format(R"sql(
      SELECT count(DISTINCT attempt_id),
        count(DISTINCT iif(cost_micro_usd IS NULL, attempt_id, NULL)),
        CAST(total(input_tokens) AS INTEGER), CAST(total(output_tokens) AS INTEGER),
        CAST(total(cost_micro_usd) AS INTEGER)
      FROM (
        SELECT attempt_id, agent_id, input_tokens, output_tokens, cost_micro_usd
        FROM charges INDEXED BY charges_by_time WHERE timestamp >= ?4
        UNION ALL
        SELECT id, agent_id, 0, 0, NULL FROM attempts WHERE ended_at >= ?4 AND {})
      WHERE ?1 OR (
        SELECT repository IS ?2 OR repository IS ?3
        FROM agents CROSS JOIN fleets ON fleets.id = fleet_id WHERE agents.id = agent_id))sql",
                                 is_unreported_attempt);
  return database.first<Spending>(query, scope.is_whole(), own, other, start).value_or(Spending{});
}

}  // namespace meshledger::projections
