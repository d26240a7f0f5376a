#pragma once

#include <optional>
#include <string>

#include "approvals/checkpoints/tree_heads.hpp"
#include "eventlog/log.hpp"

namespace meshledger::approvals {

/// What the folder of keys has of a ledger's checkpoints, beside the key and the last one. Anyone
/// may read it, and only a CheckpointSigner writes it.
class CheckpointJournal {
 public:
  CheckpointJournal(const Path& keys, const LedgerId& ledger);

  const Path& folder() const { return folder_; }

  /// Of every checkpoint that was signed. A clone may remember any of them, so each repository's
  /// chain is made from these, and can be made again if it is lost.
  TreeHeadFile heads() const { return TreeHeadFile{folder_ / "signed"}; }
  /// Those that a restore has given up.
  TreeHeadFile abandoned() const { return TreeHeadFile{folder_ / "abandoned"}; }

  /// A signed RestoreNotice on each line.
  std::string restores() const;
  void add_restore(const std::string& line) const;

  /// A copy has its original's id, and so its key. This is the folder of the original, if `log` is
  /// a copy of a ledger that is still there.
  std::optional<Path> original_of(const eventlog::Log& log) const;
  /// The same, but only if the copy has gone its own way, so that the original lacks `head`.
  std::optional<Path> original_without(const TreeHead& head, const eventlog::Log& log) const;
  /// Whether it is a copy, or a backup whose original is not known.
  bool is_copy(const eventlog::Log& log) const;
  /// Takes `log` for the original from now on, unless it is a backup that nothing was added to.
  void follow(const eventlog::Log& log) const;

 private:
  std::optional<Path> followed() const;

  LedgerId ledger_;
  Path folder_;
};

/// Empty if the log does not begin with an id.
LedgerId ledger_id_of(const eventlog::Log& log);

}  // namespace meshledger::approvals
