#include "projections/store/marker.hpp"

#include "projections/store/tables.hpp"
#include "schema/errors.hpp"

namespace meshledger::projections {

Marker read_marker(sqlite::Database& database) {
  const auto written_by = database.first<std::int64_t>("PRAGMA user_version").value_or(0);
  const bool is_blank = written_by <= 0 && !database.first<bool>("SELECT 1 FROM sqlite_master");
  if (is_blank || (written_by > 0 && written_by != version)) {
    return {.version = written_by, .end = {}, .root = {}};
  }

  struct Row {
    std::uint64_t events;
    std::string root;
  };
  const auto rows = database.all<Row>("SELECT events, root FROM projected LIMIT 2");
  if (written_by <= 0 || rows.size() != 1) {
    throw sqlite::Error{sqlite::Error::Cause::altered, "they do not say which events they reflect"};
  }
  return {.version = version, .end = {rows.front().events}, .root = rows.front().root};
}

void write_marker(sqlite::Database& database, const eventlog::Snapshot& log, Position end) {
  database.run("UPDATE projected SET events = ?, root = ?", end, log.root(end).hex());
}

ProjectionState projection_state_of(const Marker& marker, const eventlog::Snapshot& log) {
  if (marker.version < version) return ProjectionState::outdated;
  if (marker.version > version) {
    throw NewerLedger{fmt::format("projections.db has version {}, and this program reads {}",
                                  marker.version, version)};
  }
  if (marker.end > log.end()) return ProjectionState::ahead;
  return marker.root == log.root(marker.end).hex() ? ProjectionState::follows
                                                   : ProjectionState::foreign;
}

std::string describe_conflict(const Marker& marker, const eventlog::Snapshot& log) {
  if (marker.end > log.end()) {
    return fmt::format("the projections reflect {} events, but the log has only {}",
                       marker.end.index, log.end().index);
  }
  return fmt::format("the projections reflect {} events with root {}, but the log's have root {}",
                     marker.end.index, marker.root, log.root(marker.end).hex());
}

}  // namespace meshledger::projections
