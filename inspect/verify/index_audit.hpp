#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>

#include "eventlog/snapshot.hpp"
#include "inspect/verify/report.hpp"

namespace meshledger::inspect {

/// Checks that the stored index is the one that the events give. Its memory grows with the
/// faults, and with what was open at once, and not with the log.
class IndexAudit {
 public:
  /// The arguments must outlive the audit.
  IndexAudit(const eventlog::Snapshot& log, const eventlog::Indexer& indexer, Findings& caught);

  /// Takes every readable event, in order.
  void take(const Event& event);
  void finish();

 private:
  void drop(const eventlog::IndexKey& key, Position by);
  bool is_given_by_an_event(std::string_view entry) const;

  const eventlog::Snapshot& log_;
  const eventlog::Indexer& indexer_;
  Findings& caught_;
  std::size_t found_ = 0;
  /// Entries that are not stored, which is right only if a later event drops them.
  std::map<std::string, Position> absent_;
  /// Entries that are stored though an event dropped them.
  std::set<std::string> stale_;
};

}  // namespace meshledger::inspect
