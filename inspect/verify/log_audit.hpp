#pragma once

#include <optional>
#include <vector>

#include "eventlog/snapshot.hpp"
#include "inspect/verify/index_audit.hpp"
#include "inspect/verify/report.hpp"

namespace meshledger::inspect {

/// Checks a log by itself, one event after another: hashes, texts, order, index and rules.
class LogAudit {
 public:
  /// The arguments must outlive the audit.
  LogAudit(const eventlog::Snapshot& log, const eventlog::Indexer& indexer, Report& report);

  /// The position of the next event to check.
  Position position() const { return position_; }

  /// Checks that event and moves on. Returns it if it can be read, until the next call.
  /// Throws NewerLedger for an intact event that this release does not know.
  const Event* next();

  /// Makes the checks that need the whole log.
  void finish();

 private:
  std::optional<Event> read(Position position, const eventlog::Snapshot::Stored& stored);
  void check_tree(Position position, std::string_view hashes);
  void check_order(const Event& event, Position position);
  void check_texts(const Event& event, std::size_t stored_texts);
  void review_command();

  const eventlog::Snapshot& log_;
  Report& report_;
  IndexAudit index_;
  Position position_;
  Time latest_ = Time::min();
  /// Absent after a gap in the log, past which no node can be recomputed.
  std::optional<eventlog::Frontier> tree_ = eventlog::Frontier{};
  std::size_t stored_count_ = 0;
  std::vector<Event> command_;
};

}  // namespace meshledger::inspect
