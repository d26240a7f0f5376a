#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "platform/git/checkout.hpp"

namespace meshledger::workers {

/// The files that git does not track and that a worktree needs all the same: the settings of the
/// agent hosts, the ignored files that .worktreeinclude lists, and what the project's setup makes.
/// A record of them lies in the worktree's git folder, so they are known for what they are whatever
/// becomes of .gitignore.
class LocalFiles {
 public:
  explicit LocalFiles(git::Checkout worktree);

  /// Copies those that the worktree lacks, and renews those that the worker has left alone.
  /// `prefix` leads from the top to where it works. Nothing is taken from the folders `off_limits`.
  void copy_from(const git::Checkout& origin, const Path& prefix,
                 const std::vector<Path>& off_limits);

  /// Runs `set_up`, and then sees to it that nothing it did is taken for the worker's work. Its new
  /// files are recorded, and tracked files that it changed are put back.
  void keep_apart(const std::function<void()>& set_up);
  /// Whether the setup made this file, or this folder that git ignores.
  bool is_from_setup(const std::string& path) const;

  bool has(const std::string& path) const { return stamps_.contains(path); }
  /// Whether it is a copy that nobody has written to.
  bool is_untouched(const std::string& path) const;
  /// `paths`, less the copies.
  git::Git::Words without_copies(git::Git::Words paths) const;

 private:
  bool is_due(const std::string& path, const Path& original) const;
  void save() const;

  git::Checkout worktree_;
  Path record_;
  /// The size and time of each copy when it was made, or nothing while it is being made.
  std::map<std::string, std::string> stamps_;
};

}  // namespace meshledger::workers
