#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "approvals/checkpoints/checkpoint_chain.hpp"

namespace meshledger::approvals {

/// What one clone remembers of one ledger's checkpoints, whichever key signed them. It is a folder
/// of plain files that needs no object of git's, so that CI can carry it from one run to the next.
class WitnessMemory {
 public:
  WitnessMemory(const Path& git_folder, const LedgerId& ledger);

  const Path& folder() const { return folder_; }
  /// Whether the clone has witnessed any other ledger.
  bool has_others() const;
  /// For whoever reads it in order to write it.
  FileLock lock() const;

  /// The file of the longest checkpoint.
  Path checkpoint_file() const { return folder_ / "checkpoint"; }
  /// The key that signed it. These two throw if that file is damaged.
  std::optional<VerifierKey> key() const;
  std::optional<Checkpoint> checkpoint() const;
  /// That checkpoint, and all that it was proven to extend.
  TreeHeadFile history() const { return TreeHeadFile{folder_ / "history"}; }
  /// The ids of the restores that lie behind it, and so can excuse nothing more.
  std::set<std::string> restores() const;
  /// The tip that was last read. It only saves work.
  std::optional<std::string> commit() const;

  void keep_checkpoint(const std::string& note, const VerifierKey& key) const;
  void keep_restores(const std::set<std::string>& ids) const;
  void keep_commit(const std::string& commit) const;
  /// Saves a checkpoint that raised the alarm, and returns its file.
  Path keep_disputed(const std::string& note) const;

 private:
  std::optional<std::pair<Checkpoint, VerifierKey>> open() const;
  std::string read(const Path& file) const;
  void write(const Path& file, const std::string& content) const;

  Path folder_;
};

}  // namespace meshledger::approvals
