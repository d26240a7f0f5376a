#pragma once

#include "eventlog/snapshot.hpp"
#include "platform/sqlite/sqlite.hpp"
#include "projections/project/totals.hpp"

namespace meshledger::projections {

/// Puts events of a log into the tables, in one transaction. It reads no clock and no setting, and
/// takes any event: one that breaks the rules is for the verifier to report, and must not stop
/// queries.
class Pass {
 public:
  /// Both must outlive the pass.
  Pass(sqlite::Database& database, const eventlog::Snapshot& log)
      : database_{database}, log_{log}, transaction_{database, sqlite::Database::Mode::write} {}

  void take(const Event& event);
  void commit();

 private:
  sqlite::Database& database_;
  const eventlog::Snapshot& log_;
  sqlite::Transaction transaction_;
  Totals gains_;
};

}  // namespace meshledger::projections
