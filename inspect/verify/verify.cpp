#include "inspect/verify/verify.hpp"

#include <system_error>

#include "inspect/verify/anomalies.hpp"
#include "inspect/verify/log_audit.hpp"
#include "inspect/verify/row_audit.hpp"
#include "projections/file.hpp"
#include "projections/marker.hpp"
#include "projections/project.hpp"
#include "projections/tables.hpp"
#include "schema/errors.hpp"

namespace meshledger::inspect {
namespace {

using projections::Standing;
using Mode = sqlite::Database::Mode;

constexpr std::uint64_t events_per_progress_report = 1024;

/// The live projections, held still at one moment.
class LiveProjections {
 public:
  LiveProjections(const Path& ledger, Report& report) : file_{ledger, Mode::read}, report_{report} {
    try {
      const auto lock = file_.lock();
      if (!file_.connect(lock)) return;
      moment_.emplace(file_.database(), Mode::read);
      marker_ = projections::read_marker(file_.database());
    } catch (const sqlite::Error& error) {
      if (error.cause == sqlite::Error::Cause::altered) {
        report_.caught.add("projection.schema_mismatch", "projected", "{}", error.what());
      } else {
        skip(error.what());
      }
    } catch (const std::system_error& error) {
      skip(error.what());
    }
  }

  /// The position at which a replay of `log` should equal them, if there is one.
  std::optional<Position> place_in(const eventlog::Snapshot& log) {
    if (!marker_) return std::nullopt;
    try {
      const auto standing = standing_of(*marker_, log);
      if (standing == Standing::follows) return marker_->end;
      if (standing == Standing::ahead || standing == Standing::foreign) {
        report_.caught.add(
            standing == Standing::ahead ? "projection.ahead_of_log" : "projection.foreign_history",
            "projections", "{}", describe_conflict(*marker_, log));
      } else if (marker_->version > 0) {
        skip(fmt::format("they have version {}, and this program reads {}", marker_->version,
                         projections::version));
      }
    } catch (const DamagedLedger& damage) {
      skip(damage.what());
    }
    return std::nullopt;
  }

  void compare_with(sqlite::Database& replayed, const std::function<void()>& heartbeat) {
    try {
      audit_rows(file_.database(), replayed, report_.caught, heartbeat);
    } catch (const sqlite::Error& error) {
      if (error.cause == sqlite::Error::Cause::unavailable) throw;
      report_.caught.add("projection.corrupt", "projections", "{}", error.what());
    }
    moment_.reset();
  }

 private:
  void skip(std::string_view reason) {
    report_.anomalies.add("projection.not_compared", "projections", "they cannot be read: {}",
                          reason);
  }

  projections::File file_;
  Report& report_;
  std::optional<sqlite::Transaction> moment_;
  std::optional<projections::Marker> marker_;
};

Report::Counts count_rows(sqlite::Database& replayed) {
  return replayed
      .first<Report::Counts>(
          "SELECT (SELECT count(*) FROM fleets), (SELECT count(*) FROM agents),"
          " (SELECT count(*) FROM messages), (SELECT count(*) FROM receipts),"
          " (SELECT count(*) FROM councils)")
      .value_or(Report::Counts{});
}

}  // namespace

Report verify(const eventlog::Log& log, std::size_t most_kept, const Progress& progress) {
  Report report{most_kept};
  // In this order, honest projections are never ahead of the snapshot.
  LiveProjections live{log.folder(), report};
  const auto snapshot = log.read();
  report.compared_at = live.place_in(snapshot);

  auto replayed = sqlite::Database::scratch();
  replayed.execute("PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000; BEGIN");
  projections::create_tables(replayed);

  LogAudit audit{snapshot, log.indexer(), report};
  const auto tell_progress = [&] { progress(audit.position().index, snapshot.end().index); };
  const auto replay_until = [&](Position end) {
    while (audit.position() < end) {
      if (audit.position().index % events_per_progress_report == 0) tell_progress();
      const auto* event = audit.next();
      if (event == nullptr) continue;
      if (const auto* created = std::get_if<LedgerCreated>(&event->body)) {
        report.ledger = created->ledger;
      }
      projections::project(replayed, *event);
    }
  };
  if (report.compared_at) {
    replay_until(*report.compared_at);
    live.compare_with(replayed, tell_progress);
  }
  replay_until(snapshot.end());
  audit.finish();

  find_anomalies(replayed, report.anomalies);
  report.counts = count_rows(replayed);
  tell_progress();
  return report;
}

}  // namespace meshledger::inspect
