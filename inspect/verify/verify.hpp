#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "eventlog/log.hpp"
#include "inspect/meshfleet/records.hpp"
#include "inspect/verify/checkpoint_audit.hpp"
#include "inspect/verify/report.hpp"
#include "platform/os/reporting.hpp"

namespace meshledger::inspect {

struct VerifyOptions {
  /// Of each class of findings. All are counted.
  std::size_t most_kept = SIZE_MAX;
  /// When to recount a council that does not say when it was settled.
  Time now = system_time();
  std::optional<TrustedCheckpoint> trusted_checkpoint{};
  /// Is asked if there is no such checkpoint.
  std::function<approvals::KnownCheckpoints(const eventlog::Log&)> find_checkpoints{};
};

/// Recomputes a ledger's hashes and index, decides its commands again, replays it into scratch
/// tables, compares those with the projections, and runs MeshFleet's checks on them. It repairs
/// nothing, catches nothing up, and is right while others write. Only the calling thread reports
/// progress.
Report verify(const eventlog::Log& log, const VerifyOptions& verify_options,
              const Progress& progress);

/// Runs MeshFleet's checks on one of its own ledgers.
Report verify(const Records& records, const VerifyOptions& verify_options);

}  // namespace meshledger::inspect
