#include "projections/queries/timeline.hpp"

#include "projections/project/projector.hpp"
#include "schema/limits.hpp"

namespace meshledger::projections {
namespace {

constexpr std::string_view row_columns =
    "position, ts, kind, fleet_id, message_id, agent_id, to_agent_id, action, assurance, summary";

constexpr std::string_view order =
    "ts, iif(kind IN ('run', 'task', 'letter', 'test_run', 'revision', 'landing', 'discard'),"
    " position, 0), kind, message_id, ifnull(agent_id, ''), ifnull(action, ''), position";

/// The text differs by filter, as SQLite picks its index from the text and not from the values.
std::string conditions_of(const TimelineWindow& window) {
  std::string sql =
      "ts >= max(?1, ifnull((SELECT ts FROM timeline WHERE position = ?7), ?1)) AND ts < ?2";
  if (window.fleet) sql += " AND fleet_id = ?3";
  if (window.repository) {
    sql += R"sql(
      AND fleet_id IN (SELECT id FROM fleets WHERE repository = ?4
                       UNION SELECT fleet_id FROM councils WHERE repository = ?4
                       UNION SELECT fleet_id FROM timeline WHERE repository = ?4)
      AND (repository = ?4 OR fleet_id IN (SELECT id FROM fleets WHERE repository = ?4)
           OR message_id IN (SELECT message_id FROM councils WHERE repository = ?4)))sql";
  }
  if (!window.scope.is_whole()) {
    sql += R"sql(
      AND (agent_id = ?10 OR to_agent_id = ?10 OR coalesce(repository,
        (SELECT repository FROM fleets WHERE id = timeline.fleet_id),
        (SELECT repository FROM message_repositories WHERE message_id = timeline.message_id),
        '') IN (ifnull(?8, ''), ifnull(?9, ''))))sql";
  }
  if (window.agent) {
    sql += R"sql(
      AND (agent_id = ?5 OR to_agent_id = ?5 OR to_agent_id = '*' AND EXISTS (
        SELECT 1 FROM deliveries WHERE message_id = timeline.message_id AND agent_id = ?5)))sql";
  }
  if (window.kind)
    sql += window.kind == "message" ? " AND kind = ?6" : " AND kind = ?6 AND kind <> 'message'";
  if (window.after)
    sql += fmt::format(" AND ({0}) > (SELECT {0} FROM timeline WHERE position = ?7)", order);
  return sql;
}

}  // namespace

std::string TimelineRow::subject_key() const {
  if (kind == "revision") return "agent_id";
  if (kind == "discard") return "commit";
  return is_step() ? kind + "_id" : "message_id";
}

std::vector<TimelineRow> timeline(sqlite::Database& database, const TimelineWindow& window) {
  std::vector<TimelineRow> rows;
  for_each_row(database, window, [&rows](TimelineRow row) { rows.push_back(std::move(row)); });
  return rows;
}

void for_each_row(sqlite::Database& database, const TimelineWindow& window,
                  const std::function<void(TimelineRow)>& visit) {
  const auto sql = fmt::format("SELECT {} FROM timeline WHERE {} ORDER BY {} LIMIT ?11",
                               row_columns, conditions_of(window), order);
  const auto [one, other] = window.scope.pair();
  auto rows =
      database.rows(sql, window.from.value_or(Time::min()), window.to.value_or(Time::max()),
                    window.fleet, window.repository, window.agent, window.kind, window.after, one,
                    other, window.scope.reader, window.most_rows.value_or(-1));
  while (rows.next()) visit(rows.as<TimelineRow>());
}

std::vector<TimelineRow> latest_work_steps(sqlite::Database& database, const FleetId& fleet,
                                           std::int64_t most) {
  const auto sql = fmt::format(R"sql(
      SELECT {} FROM (SELECT * FROM timeline WHERE fleet_id = ?1 ORDER BY ts DESC LIMIT ?3)
      WHERE kind IN ('test_run', 'revision', 'landing', 'discard')
      ORDER BY position DESC LIMIT ?2)sql",
                               row_columns);
  return database.all<TimelineRow>(sql, fleet, most, limits::skimmed_for_view);
}

std::string logged_summary(const mesh::History& history, const TimelineRow& row) {
  if (!row.kind.starts_with("council")) return row.summary;
  const auto terms = history.last(mesh::keys::council(row.message), Reading::with_text);
  if (terms && row.kind == "council_open") return summary_column(*terms);
  const auto resolved = history.last(mesh::keys::resolution(row.message));
  if (!terms || !resolved) return "the log has no such event; run `meshledger verify`";
  return fmt::format("council {}: {}", name_of(resolved->status), terms->subject.content());
}

bool has_timeline_row(sqlite::Database& database, Position event) {
  return database.first<bool>("SELECT 1 FROM timeline WHERE position = ?", event).has_value();
}

}  // namespace meshledger::projections
