#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "approvals/checkpoints/checkpoint_chain.hpp"

namespace meshledger::approvals {

/// What one clone remembers of the checkpoints that one key has signed. It is a folder of plain
/// files that needs no object of git's, so that CI can carry it from one run to the next.
class WitnessMemory {
 public:
  WitnessMemory(const Path& git_folder, VerifierKey key);
  /// For each key of the ledger that the clone has been a witness for.
  static std::vector<WitnessMemory> all_in(const Path& git_folder, const LedgerId& ledger);

  const Path& folder() const { return folder_; }
  const VerifierKey& key() const { return key_; }
  /// For whoever reads it in order to write it.
  FileLock lock() const;

  /// The file of the longest checkpoint.
  Path checkpoint_file() const { return folder_ / "checkpoint"; }
  /// Throws if that file is damaged.
  std::optional<Checkpoint> checkpoint() const;
  /// That checkpoint, and all that it was proven to extend.
  TreeHeadFile history() const { return TreeHeadFile{folder_ / "history"}; }
  /// The ids of the restores that lie behind it, and so can excuse nothing more.
  std::set<std::string> restores() const;
  /// The tip that was last read. It only saves work.
  std::optional<std::string> commit() const;

  void keep_checkpoint(const std::string& note) const;
  void keep_restores(const std::set<std::string>& ids) const;
  void keep_commit(const std::string& commit) const;
  /// Saves a checkpoint that raised the alarm, and returns its file.
  Path keep_disputed(const std::string& note) const;

 private:
  std::string read(const Path& file) const;
  void write(const Path& file, const std::string& content) const;

  VerifierKey key_;
  Path folder_;
};

}  // namespace meshledger::approvals
