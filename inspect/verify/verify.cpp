#include "inspect/verify/verify.hpp"

#include <future>
#include <thread>

#include "inspect/meshfleet/audit.hpp"
#include "inspect/meshfleet/table_records.hpp"
#include "inspect/verify/live_tables.hpp"
#include "inspect/verify/log_audit.hpp"
#include "inspect/verify/referents.hpp"
#include "mesh/imports/rules.hpp"
#include "projections/project/project.hpp"
#include "schema/errors.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect {
namespace {

using Mode = sqlite::Database::Mode;

/// A part of the verification that runs on a thread of its own, and stops if it is abandoned.
class BackgroundCheck {
 public:
  BackgroundCheck(std::size_t most_kept,
                  const std::function<void(Findings&, const std::stop_token&)>& work) {
    std::packaged_task<Findings(const std::stop_token&)> task{
        [most_kept, work](const std::stop_token& stop) {
          Findings caught{most_kept};
          work(caught, stop);
          return caught;
        }};
    caught_ = task.get_future();
    thread_ = std::jthread{std::move(task)};
  }

  /// False if whoever waits is told to stop first.
  bool wait(const std::stop_token& stop) const {
    while (caught_.wait_for(limits::progress_interval) != std::future_status::ready) {
      if (stop.stop_requested()) return false;
    }
    return true;
  }

  /// Waits too, and throws what the work threw.
  Findings finish() { return caught_.get(); }

 private:
  std::future<Findings> caught_;
  std::jthread thread_;
};

/// Tables that the log is replayed into, in a file that has no name once it is open.
class Replay {
 public:
  /// The folder is deleted as soon as the other constructor returns.
  explicit Replay(const eventlog::Snapshot& log)
      : Replay{log, TemporaryFolder{}.path() / "replay.db"} {}

  /// Passes over events that cannot be read, which the audit of the log reports.
  void advance(Position end, const std::function<void()>& on_event) {
    projections::Pass pass{tables_, log_};
    for (; position_ < end; on_event()) {
      const auto position = std::exchange(position_, position_.next());
      try {
        auto event = log_.event(position, Reading::with_text);
        event.position = position;
        if (mesh::end_of_import(event) > position) import_time_ = event.time;
        pass.take(event);
      } catch (const DamagedLedger&) {
        position_ = log_.stored_after(position);
      } catch (const NewerLedger&) {
        continue;
      }
    }
    pass.commit();
  }

  std::optional<Time> import_time() const { return import_time_; }
  sqlite::Database& tables() { return tables_; }
  /// A second connection, for another thread while nothing is replayed.
  sqlite::Database& open_foreign() { return onlooker_; }

 private:
  Replay(const eventlog::Snapshot& log, const Path& file)
      : log_{log},
        tables_{sqlite::Database::create_unjournaled(file)},
        onlooker_{file, Mode::read} {
    projections::create_tables(tables_);
  }

  const eventlog::Snapshot& log_;
  Position position_;
  std::optional<Time> import_time_;
  sqlite::Database tables_;
  sqlite::Database onlooker_;
};

/// Counts the events of the replay for the first two thirds, and the messages that are checked
/// after it for the rest.
class ProgressTracker {
 public:
  ProgressTracker(const Progress& progress, Position end) : progress_{progress}, total_{end.index} {
    progress_(0, total_);
  }

  void add(std::uint64_t thirds) {
    constexpr std::uint64_t steps_per_report = 1024;
    thirds_ += thirds;
    if (++steps_ % steps_per_report == 0) progress_(std::min(thirds_ / 3, total_ - 1), total_);
  }

  void finish() const { progress_(total_, total_); }

 private:
  const Progress& progress_;
  std::uint64_t total_;
  std::uint64_t thirds_ = 0;
  std::uint64_t steps_ = 0;
};

/// LMDB lets only one thread at a time use a snapshot.
std::pair<eventlog::Snapshot, eventlog::Snapshot> snapshot_pair(const eventlog::Log& log) {
  while (true) {
    std::pair twins{log.read(eventlog::DamagePolicy::shown),
                    log.read(eventlog::DamagePolicy::shown)};
    if (twins.first.end() == twins.second.end()) return twins;
  }
}

CheckpointAudit checkpoints_for(const eventlog::Log& log, const VerifyOptions& verify_options,
                                Report& report) {
  if (const auto& trusted = verify_options.trusted_checkpoint) return {*trusted, report};
  const auto& find = verify_options.find_checkpoints;
  try {
    return {find ? find(log) : approvals::KnownCheckpoints{}, report};
  } catch (const DamagedLedger&) {
    // Without the first event they cannot be found, and the audit of the log says what is wrong.
    return {approvals::KnownCheckpoints{}, report};
  }
}

void find_referents(const mesh::History& history, const Findings& findings, Report& report) {
  for (std::size_t seen = 0; const auto& finding : findings.kept()) {
    if (seen++ == limits::findings_per_reply) return;
    try {
      if (const auto referent = referent_of(history, finding.subject()))
        report.referents.emplace(finding.subject(), *referent);
    } catch (const std::runtime_error&) {
      // The finding may be of the very event that cannot be read.
      continue;
    }
  }
}

void examine(const eventlog::Log& log, const VerifyOptions& verify_options,
             const Progress& progress, Report& report) {
  const auto most = verify_options.most_kept;
  // In this order, honest checkpoints and projections are never ahead of the snapshots.
  const auto checkpoints = checkpoints_for(log, verify_options, report);
  LiveTables live{log.folder(), report};
  const auto snapshots = snapshot_pair(log);
  const auto& replayed_log = snapshots.first;
  const auto place = live.place_in(replayed_log, report);

  LogFacts facts;
  const auto audit_log = [&](Findings& caught, const std::stop_token& stop) {
    facts = LogAudit{snapshots.second, log.indexer(), caught}.run(checkpoints.ends(), stop);
    if (place) live.check_structure(caught, stop);
  };
  BackgroundCheck log_audit{most, audit_log};

  ProgressTracker tracker{progress, replayed_log.end()};
  Replay replay{replayed_log};
  replay.advance(place.value_or(Position{}), [&] { tracker.add(2); });
  const auto compare_rows = [&](Findings& caught, const std::stop_token& stop) {
    if (place && log_audit.wait(stop)) live.compare_with(replay.open_foreign(), caught, stop);
  };
  BackgroundCheck rows{most, compare_rows};
  if (place != replayed_log.end()) {
    rows.wait({});
    replay.advance(replayed_log.end(), [&] { tracker.add(2); });
  }
  audit_records(TableRecords{replay.tables()},
                {.now = verify_options.now, .import = replay.import_time()}, report,
                [&] { tracker.add(1); });

  for (auto* part : {&rows, &log_audit}) report.caught.prepend(part->finish());
  checkpoints.judge(facts);
  for (const auto* findings : {&report.caught, &report.anomalies})
    find_referents(mesh::History{replayed_log}, *findings, report);
  facts.compared_at = place;
  report.log = facts;
  tracker.finish();
}

}  // namespace

Report verify(const eventlog::Log& log, const VerifyOptions& verify_options,
              const Progress& progress) {
  Report report{verify_options.most_kept};
  try {
    examine(log, verify_options, progress, report);
  } catch (const DamagedLedger& damage) {
    report.caught.add("log.damaged", "log.mdb", "{}; the checks stopped there", damage.what());
    report.log.emplace();
  }
  return report;
}

Report verify(const Records& records, const VerifyOptions& verify_options) {
  Report report{verify_options.most_kept};
  audit_records(records, {.now = verify_options.now}, report, [] {});
  return report;
}

}  // namespace meshledger::inspect
