#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "inspect/verify/report.hpp"
#include "projections/store/file.hpp"
#include "projections/store/marker.hpp"
#include "projections/store/tables.hpp"

namespace meshledger::inspect {

/// A ledger's projections, held still at one moment. For one thread at a time.
class LiveTables {
 public:
  LiveTables(const Path& ledger, Report& report);

  /// The position at which a replay of `log` should equal them, if there is one.
  std::optional<Position> place_in(const eventlog::Snapshot& log, Report& report) const;

  /// Only if they have a place, and in this order. The first needs no replay yet.
  void check_structure(Findings& caught, const std::stop_token& stop);
  void compare_with(sqlite::Database& replayed, Findings& caught, const std::stop_token& stop);

 private:
  projections::File file_;
  std::optional<sqlite::Transaction> moment_;
  std::optional<projections::Marker> marker_;
  /// The tables that are defined as they should be.
  std::vector<projections::Table> comparable_;
};

}  // namespace meshledger::inspect
