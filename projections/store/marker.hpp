#pragma once

#include <cstdint>
#include <string>

#include "eventlog/snapshot.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::projections {

/// What a database says that it reflects: the first events of a log, and their Merkle root.
struct Marker {
  std::int64_t version = 0;
  Position end;
  std::string root;
};

/// How a database stands to a log.
enum class ProjectionState : std::uint8_t {
  /// It reflects the log up to some position, and can be caught up.
  follows,
  /// It is empty, or an earlier release wrote it.
  outdated,
  /// It reflects more events than the log has, so the log may have been cut short.
  ahead,
  /// It reflects other events, so the log may have been replaced or rewritten.
  foreign,
};

/// Throws sqlite::Error if the database has tables and no marker.
Marker read_marker(sqlite::Database& database);
void write_marker(sqlite::Database& database, const eventlog::Snapshot& log, Position end);

/// `log` must be a snapshot from after `marker` was read, or honest projections could seem ahead.
/// Throws NewerLedger if a later release wrote the database.
ProjectionState projection_state_of(const Marker& marker, const eventlog::Snapshot& log);

/// Says what is wrong with projections that are `ahead` or `foreign`.
std::string describe_conflict(const Marker& marker, const eventlog::Snapshot& log);

}  // namespace meshledger::projections
