#include "projections/census.hpp"

#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/keys.hpp"
#include "projections/marker.hpp"
#include "schema/limits.hpp"

namespace meshledger::projections {
namespace {

struct Count {
  std::string_view name;
  std::int64_t count = 0;
};

/// What an event adds to which total.
struct Counting {
  mesh::History before;

  Count operator()(const auto& /*event*/) const { return {}; }
  Count operator()(const FleetCreated& /*event*/) const { return one_of("fleets"); }
  Count operator()(const AgentSpawned& /*event*/) const { return one_of("agents"); }
  Count operator()(const AgentJoined& /*event*/) const { return one_of("agents"); }
  Count operator()(const MessageSent& /*event*/) const { return one_of("messages"); }
  Count operator()(const WorkReceiptRecorded& /*event*/) const { return one_of("work_receipts"); }

  Count operator()(const CapabilityRegistered& event) const {
    return before.has(mesh::keys::capability(event.agent)) ? Count{} : one_of("capabilities");
  }

  Count operator()(const FleetStatusChanged& event) const {
    const auto is_counted = [](std::optional<FleetStatus> status) {
      return status == FleetStatus::abandoned ? 1 : 0;
    };
    return {.name = "abandoned_fleets",
            .count = is_counted(event.status) - is_counted(mesh::status_of(before, event.fleet))};
  }

  static Count one_of(std::string_view name) { return {.name = name, .count = 1}; }
};

Count count_of(const eventlog::Snapshot& log, const Event& event) {
  return std::visit(Counting{mesh::History{log, event.position}}, event.body);
}

/// Returns the position that the tables have reached.
Position read_tables(sqlite::Database& database, const eventlog::Log& log, Time long_ago,
                     Census& census) {
  const auto marker = read_marker(database);
  const auto standing = standing_of(marker, log.read());
  if (standing == Standing::ahead || standing == Standing::foreign)
    census.fault = describe_conflict(marker, log.read());
  if (standing != Standing::follows) return {};

  for (auto rows = database.rows("SELECT name, count FROM totals"); rows.next();) {
    const auto [name, count] = rows.as<Count>();
    census.totals.emplace(name, count);
  }
  census.stuck_fleets = database.all<FleetId>(
      "SELECT id FROM fleets WHERE status = 'running' AND name IS NULL AND created_at < ?",
      long_ago);
  return marker.end;
}

}  // namespace

void add_to_totals(sqlite::Database& database, const eventlog::Snapshot& log, const Event& event) {
  const auto [name, count] = count_of(log, event);
  if (count == 0) return;
  database.run("INSERT INTO totals VALUES (?1, ?2) ON CONFLICT DO UPDATE SET count = count + ?2",
               name, count);
}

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
    if (const auto [name, count] = count_of(snapshot, event); count != 0)
      census.totals[std::string{name}] += count;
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
