#include "projections/timeline.hpp"

namespace meshledger::projections {

std::vector<TimelineRow> timeline(sqlite::Database& database, const TimelineWindow& window) {
  // The text differs by filter, as SQLite picks its index from the text and not from the values.
  constexpr std::string_view of_repository =
      "fleet_id IN (SELECT id FROM fleets WHERE repository = ?4"
      "             UNION SELECT fleet_id FROM councils WHERE repository = ?4)"
      " AND (fleet_id IN (SELECT id FROM fleets WHERE repository = ?4)"
      "      OR message_id IN (SELECT message_id FROM councils WHERE repository = ?4))";
  const auto sql = fmt::format(
      "SELECT position, ts, kind, fleet_id, message_id, agent_id, to_agent_id, action, assurance,"
      " summary FROM timeline WHERE ts >= ?1 AND ts < ?2 AND {} AND {}"
      " ORDER BY ts, kind, message_id, agent_id, action",
      window.fleet ? "fleet_id = ?3" : "?3 IS NULL",
      window.repository ? of_repository : "?4 IS NULL");
  return database.all<TimelineRow>(sql, window.from.value_or(Time::min()),
                                   window.to.value_or(Time::max()), window.fleet,
                                   window.repository);
}

}  // namespace meshledger::projections
