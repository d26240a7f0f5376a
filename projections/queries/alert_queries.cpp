#include "projections/queries/alert_queries.hpp"

#include "projections/queries/summaries.hpp"
#include "projections/search/search.hpp"

namespace meshledger::projections {

std::vector<Failure> failures_since(sqlite::Database& database, Time start) {
  return database.all<Failure>(R"sql(
      SELECT * FROM (
        SELECT fleet_id, NULL, id, role, completed_at, status = 'interrupted', NULL,
          substr(coalesce(error, stopped_reason, ''), 1, ?3)
        FROM agents
        WHERE status IN ('failed', 'interrupted') AND completed_at >= ?1
          AND stopped_reason IS NOT 'cancelled'
          AND NOT EXISTS (SELECT 1 FROM discards WHERE agent_id = agents.id)
          AND (fleet_id NOT IN (SELECT id FROM runs) OR EXISTS (
            SELECT 1 FROM revisions CROSS JOIN tasks USING (agent_id)
            WHERE agent_id = agents.id AND run_id = fleet_id AND revisions.position > last_move))
        ORDER BY completed_at DESC LIMIT ?2)
      UNION ALL SELECT * FROM (
        SELECT run_id, tasks.id, agents.id, substr(coalesce(name, key, tasks.role, ''), 1, ?3),
          finished_at, status IS 'interrupted', NULL,
          substr(coalesce(reason, error, failure_kind, ''), 1, ?3)
        FROM tasks LEFT JOIN agents ON agents.id = agent_id
        WHERE phase IN ('failed', 'timed_out') AND finished_at >= ?1
          AND ifnull(failure_kind, '') NOT IN ('cancelled', 'dependency_failed')
          AND NOT EXISTS (SELECT 1 FROM discards WHERE agent_id = agents.id)
          AND NOT EXISTS (
            SELECT 1 FROM revisions WHERE agent_id = agents.id AND position > last_move)
        ORDER BY finished_at DESC LIMIT ?2)
      UNION ALL SELECT * FROM (
        SELECT run_id, tasks.id, NULL, substr(coalesce(name, key, role, ''), 1, ?3), timestamp,
          FALSE, reported_status, substr(ifnull(summary, ''), 1, ?3)
        FROM task_reports AS report CROSS JOIN tasks ON tasks.id = task_id
        WHERE reported_status <> 'achieved' AND timestamp >= ?1 AND phase = 'completed'
          AND report.position = (SELECT max(position) FROM task_reports WHERE task_id = tasks.id)
        ORDER BY timestamp DESC LIMIT ?2)
      ORDER BY 5 DESC LIMIT ?2)sql",
                               start, limits::listed_in_view, preview_fetch_characters);
}

std::vector<StalledLanding> landings_stalled_since(sqlite::Database& database, Time start) {
  return database.all<StalledLanding>(R"sql(
      WITH recent AS (
        SELECT position, stage, repository, target,
          coalesce(agent_id, run_id, branch, source_commit) AS source
        FROM landings ORDER BY position DESC LIMIT ?2)
      SELECT id, fleet_id, title, stage, updated_at, council_id,
        substr(coalesce(note, code, ''), 1, ?4)
      FROM landings
      WHERE position IN (
          SELECT position FROM recent WHERE stage = 'awaiting_approval'
          UNION SELECT max(position) FROM recent GROUP BY repository, target, source)
        AND (stage = 'awaiting_approval' OR stage IN ('refused', 'unjudged') AND updated_at >= ?1
          AND NOT EXISTS (SELECT 1 FROM discards
                          WHERE agent_id = landings.agent_id OR head_commit = source_commit)
          AND NOT EXISTS (SELECT 1 FROM revisions
                          WHERE agent_id = landings.agent_id AND position > last_move))
      ORDER BY updated_at DESC LIMIT ?3)sql",
                                      start, limits::skimmed_for_view, limits::listed_in_view,
                                      preview_fetch_characters);
}

std::vector<WarnedWorker> workers_warned_since(sqlite::Database& database, std::string_view code,
                                               Time start) {
  // Ids ascend with time. Beside min(), SQLite takes the other columns from the row that has it.
  return database.all<WarnedWorker>(R"sql(
      SELECT fleet_id, agents.id, role, ended_at, ifnull(message, '')
      FROM (SELECT attempt_id AS warned, message, min(ordinal)
            FROM (SELECT * FROM diagnostics ORDER BY attempt_id DESC LIMIT ?3)
            WHERE code = ?1 GROUP BY attempt_id)
        CROSS JOIN attempts ON attempts.id = warned CROSS JOIN agents ON agents.id = agent_id
      WHERE ended_at >= ?2 ORDER BY ended_at DESC LIMIT ?4)sql",
                                    code, start, limits::skimmed_for_view, limits::listed_in_view);
}

std::vector<UnacknowledgedMail> mail_older_than(sqlite::Database& database, Time sent_before,
                                                Time ended_after) {
  // It steps from one inbox to the next. Ids ascend with time, so the newest agents come first.
  const auto sql = fmt::format(R"sql(
      WITH RECURSIVE owners (owner) AS (
        SELECT max(agent_id) FROM inboxes
        UNION ALL SELECT (SELECT max(agent_id) FROM inboxes WHERE agent_id < owner)
          FROM owners WHERE owner NOT NULL LIMIT ?3)
      SELECT owner, coalesce(name, role, owner), messages.id, messages.fleet_id, timestamp,
        substr({}, 1, ?5)
      FROM owners LEFT JOIN agents ON agents.id = owner LEFT JOIN joined_agents ON agent_id = owner
        CROSS JOIN messages ON messages.position = (
          SELECT position FROM inboxes
          WHERE agent_id = owner AND message_id NOT IN (SELECT message_id FROM councils)
          ORDER BY position LIMIT 1)
      WHERE timestamp < ?1 AND (completed_at IS NULL OR completed_at > ?2)
      ORDER BY timestamp DESC LIMIT ?4)sql",
                               search::message_text_sql);
  return database.all<UnacknowledgedMail>(sql, sent_before, ended_after, limits::skimmed_for_view,
                                          limits::listed_in_view, preview_fetch_characters);
}

}  // namespace meshledger::projections
