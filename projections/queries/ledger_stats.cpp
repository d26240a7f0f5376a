#include "projections/queries/ledger_stats.hpp"

#include "mesh/fleets/fleet.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/keys.hpp"
#include "projections/store/marker.hpp"
#include "schema/limits.hpp"

namespace meshledger::projections {
namespace {

/// Returns the position that the tables have reached.
Position read_tables(sqlite::Database& database, const eventlog::Log& log, Time long_ago,
                     LedgerStats& stats) {
  const auto marker = read_marker(database);
  const auto state = projection_state_of(marker, log.read());
  if (state == ProjectionState::ahead || state == ProjectionState::foreign)
    stats.fault = describe_conflict(marker, log.read());
  if (state != ProjectionState::follows) return {};

  struct Total {
    std::string name;
    std::int64_t count = 0;
  };
  for (const auto& [name, count] : database.all<Total>("SELECT name, count FROM totals"))
    stats.totals.emplace(name, count);
  stats.stuck_fleets = database.all<FleetId>(
      "SELECT id FROM fleets WHERE status = 'running' AND name IS NULL AND created_at < ?",
      long_ago);
  return marker.end;
}

/// A revision sets a fleet running again, however old it is.
bool is_revised_since(const mesh::History& history, const FleetId& fleet, Time start) {
  const auto is_revised = [&](const AgentSpawned& member) {
    const auto revision = history.last(mesh::keys::revisions(member.agent));
    return revision && revision->time >= start;
  };
  return history.last_that(mesh::keys::members(fleet), is_revised).has_value();
}

}  // namespace

LedgerStats read_ledger_stats(const eventlog::Log& log, Store& store) {
  const Time long_ago = log.now() - limits::stuck_fleet_age;
  LedgerStats stats;
  Position reached;
  try {
    store.read_as_is(
        [&](sqlite::Database& database) { reached = read_tables(database, log, long_ago, stats); });
  } catch (const sqlite::Error& error) {
    stats = {};
    stats.fault = fmt::format("the projections cannot be read ({})", error.what());
  }

  const auto snapshot = log.read();
  stats.events = snapshot.end().index;
  stats.lag = stats.events - reached.index;
  stats.last_event_at = snapshot.event({stats.events - 1}, Reading::typed_fields).time;
  for (auto position = reached; position < snapshot.end(); position = position.next()) {
    const auto event = snapshot.event(position, Reading::typed_fields);
    count_in(stats.totals, snapshot, event);
    const auto* fleet = std::get_if<FleetCreated>(&event.body);
    if (fleet != nullptr && !fleet->name && event.happened_at() < long_ago)
      stats.stuck_fleets.push_back(fleet->fleet);
  }
  std::erase_if(stats.stuck_fleets, [&](const FleetId& fleet) {
    // A run may wait for a person or a claim for as long as it likes.
    const mesh::History history{snapshot};
    return is_revised_since(history, fleet, long_ago) ||
           mesh::status_of(history, fleet) != FleetStatus::running ||
           history.has(mesh::keys::run(fleet));
  });
  return stats;
}

}  // namespace meshledger::projections
