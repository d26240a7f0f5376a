#pragma once

#include <optional>
#include <string>
#include <vector>

#include "approvals/checkpoints/restore_notice.hpp"
#include "eventlog/log.hpp"
#include "platform/os/process.hpp"

namespace meshledger::approvals {

/// All that this machine has of one ledger's checkpoints, outside the ledger's folder. It leaves
/// out those that a restore has given up.
struct KnownCheckpoints {
  struct Place {
    Path path;
    TreeHeads heads;
    bool is_repository = false;
    /// The key that signed them is not the one that the ledger has now.
    bool is_by_other_key = false;
  };
  struct Unreadable {
    Path path;
    std::string reason;
  };

  std::vector<Place> places{};
  std::vector<Unreadable> unreadable{};
  std::vector<RestoreNotice> restores{};
  /// The ledger's own, if this machine has it, or else one that a clone has been a witness for.
  std::optional<PublicKey> key{};
  /// The log is a backup or an export, which may honestly lack the original's later events.
  bool is_copy = false;
  /// The log is the one that every command uses, which nothing excuses as a copy.
  bool is_in_use = false;

  /// Looks in the folder of keys, and in the repositories that those folders lie in. It changes
  /// nothing, and waits for no lock.
  static KnownCheckpoints of(const eventlog::Log& log, const Environment& environment,
                             const std::vector<Path>& checkouts);
};

}  // namespace meshledger::approvals
