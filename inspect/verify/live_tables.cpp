#include "inspect/verify/live_tables.hpp"

#include <system_error>

#include "inspect/verify/row_audit.hpp"
#include "mesh/core/keys.hpp"
#include "schema/errors.hpp"

namespace meshledger::inspect {
namespace {

using projections::ProjectionState;
using Cause = sqlite::Error::Cause;
using Mode = sqlite::Database::Mode;

void skip(Report& report, std::string_view reason) {
  report.anomalies.add("projection.not_compared", "projections",
                       "the tables were not compared with the log: {}", reason);
}

std::optional<std::string> definition_of(sqlite::Database& database,
                                         const projections::Table& table) {
  return database.first<std::string>("SELECT sql FROM sqlite_master WHERE name = ?", table.name);
}

/// Corruption that `work` meets is a finding.
void reading(const projections::Table& table, Findings& caught, const auto& work) {
  try {
    work();
  } catch (const sqlite::Error& error) {
    if (error.cause == Cause::unavailable) throw;
    caught.add("projection.corrupt", table.name, "{}", error.what());
  }
}

}  // namespace

LiveTables::LiveTables(const Path& ledger, Report& report) : file_{ledger, Mode::read} {
  try {
    const auto lock = file_.lock();
    if (!file_.connect(lock)) return;
    moment_.emplace(file_.database(), Mode::read);
    marker_ = projections::read_marker(file_.database());
  } catch (const sqlite::Error& error) {
    if (error.cause == Cause::altered) {
      report.caught.add("projection.schema_mismatch", "projected", "{}", error.what());
    } else {
      skip(report, error.what());
    }
  } catch (const std::system_error& error) {
    skip(report, error.what());
  }
}

std::optional<Position> LiveTables::place_in(const eventlog::Snapshot& log, Report& report) const {
  if (!marker_) return std::nullopt;
  try {
    switch (projection_state_of(*marker_, log)) {
      case ProjectionState::follows:
        // A replay cannot give the text that such tables rightly still hold.
        if (log.last_position(mesh::keys::redactions(), log.end()) < marker_->end)
          return marker_->end;
        skip(report, "a redaction has not been applied to them yet");
        break;
      case ProjectionState::ahead:
        report.caught.add("projection.ahead_of_log", "projections", "{}",
                          describe_conflict(*marker_, log));
        break;
      case ProjectionState::foreign:
        report.caught.add("projection.foreign_history", "projections", "{}",
                          describe_conflict(*marker_, log));
        break;
      case ProjectionState::outdated:
        if (marker_->version <= 0) break;
        skip(report, fmt::format("they have version {}, and this program reads {}",
                                 marker_->version, projections::version));
        break;
    }
  } catch (const DamagedLedger& damage) {
    skip(report, damage.what());
  }
  return std::nullopt;
}

void LiveTables::check_structure(Findings& caught, const std::stop_token& stop) {
  auto& live = file_.database();
  auto model = sqlite::Database::in_memory();
  projections::create_tables(model);
  for (const auto& table : projections::tables) {
    if (stop.stop_requested()) return;
    reading(table, caught, [&] {
      if (const auto found = definition_of(live, table); found != definition_of(model, table)) {
        caught.add("projection.schema_mismatch", table.name, "the table is {}",
                   found ? "defined otherwise: " + *found : "gone");
        return;
      }
      // Queries go through SQLite's indexes, which could tell another story than the rows.
      const auto verdict =
          live.first<std::string>("SELECT * FROM pragma_integrity_check(?)", table.name);
      if (verdict != "ok") caught.add("projection.corrupt", table.name, "{}", verdict.value_or(""));
      comparable_.push_back(table);
    });
  }
}

void LiveTables::compare_with(sqlite::Database& replayed, Findings& caught,
                              const std::stop_token& stop) {
  for (const auto& table : comparable_) {
    reading(table, caught, [&] { audit_rows(file_.database(), replayed, table, caught, stop); });
  }
  moment_.reset();
}

}  // namespace meshledger::inspect
