#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "eventlog/log.hpp"
#include "projections/project/totals.hpp"
#include "projections/store/store.hpp"

namespace meshledger::projections {

/// How much a ledger holds, and how far its tables are behind.
struct LedgerStats {
  Totals totals;
  std::uint64_t events = 0;
  std::optional<Time> last_event_at;
  /// Events that the tables lack.
  std::uint64_t lag = 0;
  /// Why the tables were of no use, unless they are only missing or old.
  std::optional<std::string> fault;
  /// Spawned fleets that have run for `limits::stuck_fleet_age`.
  std::vector<FleetId> stuck_fleets;
};

/// Reads the tables as they are, and the events that they lack. It writes and repairs nothing.
LedgerStats read_ledger_stats(const eventlog::Log& log, Store& store);

}  // namespace meshledger::projections
