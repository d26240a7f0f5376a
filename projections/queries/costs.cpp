#include "projections/queries/costs.hpp"

namespace meshledger::projections {

std::vector<CostRow> cost_rows(sqlite::Database& database, const mesh::Scope& scope, Time start,
                               bool by_turn) {
  const auto [own, other] = scope.pair();
  // Where prompts are not recorded, a turn is taken to begin with the report before it.
  const auto query = fmt::format(R"sql(
      WITH uses (agent_id, model, timestamp, turn, is_of_session, unreported, input, output,
                 cache_read, cache_write, cost) AS (
        SELECT agent_id, model, timestamp, NULL, FALSE, 0, input_tokens, output_tokens,
          cache_read_tokens, cache_write_tokens, cost_micro_usd
        FROM charges WHERE timestamp >= ?4
        UNION ALL
        SELECT agent_id, ifnull(model, ''), timestamp,
          iif(?5, coalesce(
            (SELECT max(timestamp) FROM prompts
             WHERE agent_id = report.agent_id AND timestamp <= report.timestamp),
            (SELECT max(timestamp) FROM session_usage
             WHERE agent_id = report.agent_id AND timestamp < report.timestamp), 0), NULL),
          TRUE, 0, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,
          cost_micro_usd
        FROM session_usage AS report WHERE timestamp >= ?4
        UNION ALL
        SELECT agent_id, ifnull(runtime_model, ''), ended_at, NULL, FALSE, 1, 0, 0, 0, 0, NULL
        FROM attempts WHERE ended_at >= ?4 AND {}),
      sums AS (
        SELECT agent_id, model, timestamp - timestamp % 86400000 AS day, turn, is_of_session,
          sum(unreported) AS unreported, sum(input) AS input, sum(output) AS output,
          sum(cache_read) AS cache_read, sum(cache_write) AS cache_write, sum(cost) AS cost
        FROM uses GROUP BY agent_id, model, day, turn, cost IS NULL, unreported)
      SELECT agents.id, ifnull(joined_agents.name, role), fleet_id,
        substr(coalesce(nullif(runs.title, ''), fleets.name,
                        (SELECT role FROM agents WHERE fleet_id = fleets.id LIMIT 1)), 1, 200),
        repository, model, day, turn, is_of_session, unreported, input, sums.output, cache_read,
        cache_write, cost
      FROM sums CROSS JOIN agents ON agents.id = sums.agent_id
      CROSS JOIN fleets ON fleets.id = fleet_id
      LEFT JOIN joined_agents ON joined_agents.agent_id = agents.id
      LEFT JOIN runs ON runs.id = fleet_id
      WHERE ?1 OR repository IS ?2 OR repository IS ?3)sql",
                                 is_unreported_attempt);
  return database.all<CostRow>(query, scope.is_whole(), own, other, start, by_turn);
}

}  // namespace meshledger::projections
