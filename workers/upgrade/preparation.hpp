#pragma once

#include <cstdint>
#include <stdexcept>

#include "platform/os/file.hpp"

namespace meshledger::workers {

/// The ledger cannot be upgraded yet without killing workers.
struct UpgradeBlocked : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Call it under the write lock, before the ledger's format or index version is raised. Every
/// supervisor that runs then is of an earlier release, and this has its controls relayed to it.
/// One of format 1 kills its worker when it meets a newer log, so for those it throws
/// UpgradeBlocked.
void prepare_supervisors_for_upgrade(const Path& ledger, std::uint64_t stored_format);

}  // namespace meshledger::workers
