#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/git/git.hpp"

namespace meshledger::git {

/// A folder that git checks files out in: the user's own, a worktree or a submodule. Paths are from
/// its top, and no setting of git's hides any of them.
class Checkout {
 public:
  /// A line of the index. A file with a conflict has one for each side.
  struct Entry {
    std::string path;
    std::string object;
    bool is_submodule = false;
    bool is_unmerged = false;
    /// Git has been told not to look at the file, so its status says nothing of it.
    bool is_unwatched = false;
  };

  struct Status {
    /// Empty before the first commit.
    std::string head;
    Git::Words uncommitted;
  };

  Checkout(const Git& git, Path top) : top_{std::move(top)}, git_{git.in(top_)} {}

  const Path& top() const { return top_; }
  const Git& git() const { return git_; }
  Checkout at(const std::string& submodule) const { return {git_, top_ / submodule}; }

  /// If not, git would answer for whichever repository the folder happens to lie in.
  bool exists() const;
  /// Where git keeps what belongs to this checkout alone.
  Path git_folder() const;
  /// Git writes the index last, so without one the files are not all there.
  bool has_index() const;
  bool is_merging() const;

  std::vector<Entry> index() const;
  /// Copies the index into `folder`, under the names that it has in a git folder.
  void copy_index_to(const Path& folder) const;
  /// Those that are not ignored. A repository that lies within is one path, ending in a slash.
  Git::Words untracked() const;
  /// Staged, changed or untracked.
  Git::Words uncommitted() const;
  /// The same without submodules, and with HEAD, from one process.
  Status status() const;
  /// Those of `paths` that git tracks, or would.
  Git::Words without_ignored(const Git::Words& paths) const;
  /// The tracked files that are not as they were in `commit`.
  Git::Words changed_since(const std::string& commit) const;
  /// Whether the entry's file has the content that the entry names.
  bool matches(const Entry& entry) const;

  /// Runs the command for `paths`, in as many parts as the length of a command line calls for.
  /// Returns the paths that it prints, if it has -z.
  Git::Words for_paths(const Git::Words& command, const Git::Words& paths) const;

 private:
  Path top_;
  Git git_;
};

/// Output that has a commit or a ref on each line.
Git::Words lines_in(const std::string& output);

/// One command line from its parts.
Git::Words concatenated(std::initializer_list<Git::Words> parts);

}  // namespace meshledger::git
