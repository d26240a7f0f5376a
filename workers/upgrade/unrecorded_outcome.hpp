#pragma once

#include <optional>
#include <string>

#include "schema/codec/handover.hpp"
#include "workers/supervision/verdict.hpp"

namespace meshledger::workers {

/// All that a supervisor knows of its worker's end, and the log does not. If the ledger has been
/// upgraded meanwhile, it is saved for a supervisor of the new release to record.
struct UnrecordedOutcome {
  Verdict verdict;
  std::optional<std::string> session{};
  /// Until the work in the worktree has been committed, or refused.
  std::optional<WorktreeStart> worktree{};

  /// Returns once the disk has it.
  void save(const AttemptFolder& folder) const;
  /// Nothing if none was saved. Throws DamagedLedger unless the file is an outcome of that attempt.
  static std::optional<UnrecordedOutcome> load(const Assignment& assignment);
};

}  // namespace meshledger::workers
