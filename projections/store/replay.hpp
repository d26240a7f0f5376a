#pragma once

#include "eventlog/snapshot.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::projections {

/// Puts the events from `start` up to `end` into tables that reflect those before, in one commit.
void project_range(sqlite::Database& database, const eventlog::Snapshot& log, Position start,
                   Position end);

/// Writes a new database of the tables as they stood with the events before `end`.
void replay(const eventlog::Snapshot& log, Position end, const Path& file,
            const Progress& progress);

/// The position after the last event that had happened by `time`. Imported ones go by their own.
Position end_at(const eventlog::Snapshot& log, Time time);

}  // namespace meshledger::projections
