#pragma once

#include "eventlog/file.hpp"
#include "schema/ids.hpp"

namespace meshledger::runtime {

/// Where one attempt's files lie in the ledger.
struct AttemptFolder {
  AttemptFolder(const Path& ledger, const AttemptId& attempt)
      : path{ledger / "attempts" / Path{attempt.str()}.filename()} {}

  /// Held for as long as the attempt has a supervisor. A pid would not show that, once reused.
  Path lock() const { return path / "lock"; }
  Path output() const { return path / "stdout"; }
  /// Of the worker, and of its supervisor.
  Path errors() const { return path / "stderr"; }
  Path result() const { return path / "result.json"; }

  Path path;
};

}  // namespace meshledger::runtime
