#include "projections/queries/census.hpp"

#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/keys.hpp"
#include "projections/store/marker.hpp"
#include "schema/limits.hpp"

namespace meshledger::projections {
namespace {

/// Returns the position that the tables have reached.
Position read_tables(sqlite::Database& database, const eventlog::Log& log, Time long_ago,
                     Census& census) {
  const auto marker = read_marker(database);
  const auto standing = standing_of(marker, log.read());
  if (standing == Standing::ahead || standing == Standing::foreign)
    census.fault = describe_conflict(marker, log.read());
  if (standing != Standing::follows) return {};

  struct Total {
    std::string name;
    std::int64_t count = 0;
  };
  for (const auto& [name, count] : database.all<Total>("SELECT name, count FROM totals"))
    census.totals.emplace(name, count);
  census.stuck_fleets = database.all<FleetId>(
      "SELECT id FROM fleets WHERE status = 'running' AND name IS NULL AND created_at < ?",
      long_ago);
  return marker.end;
}

}  // namespace

Census take_census(const eventlog::Log& log, Store& store) {
  const Time long_ago = log.now() - limits::stuck_fleet_age;
  Census census;
  Position reached;
  try {
    store.glance([&](sqlite::Database& database) {
      reached = read_tables(database, log, long_ago, census);
    });
  } catch (const sqlite::Error& error) {
    census = {};
    census.fault = fmt::format("the projections cannot be read ({})", error.what());
  }

  const auto snapshot = log.read();
  census.events = snapshot.end().index;
  census.lag = census.events - reached.index;
  census.last_event_at = snapshot.event({census.events - 1}, Reading::typed_fields).time;
  for (auto position = reached; position < snapshot.end(); position = position.next()) {
    const auto event = snapshot.event(position, Reading::typed_fields);
    count_in(census.totals, snapshot, event);
    const auto* fleet = std::get_if<FleetCreated>(&event.body);
    if (fleet != nullptr && !fleet->name && event.happened_at() < long_ago)
      census.stuck_fleets.push_back(fleet->fleet);
  }
  std::erase_if(census.stuck_fleets, [&](const FleetId& fleet) {
    // A run may wait for a person or a claim for as long as it likes.
    const mesh::History history{snapshot};
    return mesh::status_of(history, fleet) != FleetStatus::running ||
           history.has(mesh::keys::run(fleet));
  });
  return census;
}

}  // namespace meshledger::projections
