#include "projections/store/replay.hpp"

#include "projections/project/project.hpp"
#include "projections/store/marker.hpp"
#include "projections/store/tables.hpp"
#include "schema/limits.hpp"

namespace meshledger::projections {

void project_range(sqlite::Database& database, const eventlog::Snapshot& log, Position start,
                   Position end) {
  if (start == end) return;
  Pass pass{database, log};
  for (auto position = start; position < end; position = position.next()) {
    pass.take(log.event(position, Reading::with_text));
  }
  write_marker(database, log, end);
  pass.commit();
}

void replay(const eventlog::Snapshot& log, Position end, const Path& file,
            const Progress& progress) {
  auto database = sqlite::Database::create_unjournaled(file);
  create_tables(database);
  for (Position reached; reached < end;) {
    const auto next = std::min(end, Position{reached.index + limits::events_per_projection_step});
    project_range(database, log, std::exchange(reached, next), next);
    progress(reached.index, end.index);
  }
  create_query_indexes(database);
}

Position end_at(const eventlog::Snapshot& log, Time time) {
  auto end = log.end();
  while (end.index > 0 && log.event({end.index - 1}, Reading::typed_fields).happened_at() > time)
    --end.index;
  return end;
}

}  // namespace meshledger::projections
