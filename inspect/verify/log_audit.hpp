#pragma once

#include <optional>
#include <set>
#include <stop_token>
#include <vector>

#include "eventlog/snapshot.hpp"
#include "inspect/verify/index_audit.hpp"
#include "inspect/verify/mail_audit.hpp"
#include "inspect/verify/report.hpp"
#include "mesh/replay/replay_checker.hpp"

namespace meshledger::inspect {

/// Checks a log by itself, one event after another: hashes, texts, order, index, rules and
/// signatures.
class LogAudit {
 public:
  /// The arguments must outlive the audit.
  LogAudit(const eventlog::Snapshot& log, const eventlog::Indexer& indexer, Findings& caught);

  /// Notes the prefix at each of `ends`. Throws NewerLedger for an intact event that this release
  /// does not know.
  LogFacts run(const std::set<Position>& ends, const std::stop_token& stop);

 private:
  void check_next();
  void finish();
  std::optional<Event> read(Position position, const eventlog::Snapshot::Stored& stored);
  void check_tree(Position position, std::string_view hashes);
  void check_order(const Event& event, Position position);
  void check_texts(const Event& event, std::size_t stored_texts);
  void note(const Event& event);
  void replay_command();

  const eventlog::Snapshot& log_;
  Findings& caught_;
  LogFacts facts_;
  IndexAudit index_;
  MailAudit mail_{log_, caught_};
  mesh::ReplayChecker replay_checker_{log_};
  Position position_;
  Position import_end_;
  bool has_redactions_;
  Time latest_ = Time::min();
  /// Absent after a gap in the log, past which no node can be recomputed.
  std::optional<eventlog::Frontier> tree_ = eventlog::Frontier{};
  std::size_t stored_count_ = 0;
  std::vector<Event> command_;
};

}  // namespace meshledger::inspect
