#pragma once

#include <optional>
#include <string>

#include "platform/git/refs.hpp"

namespace meshledger::landing {

/// Merges trees and writes commits in a repository, and touches no checkout, index or ref of it.
class CommitWriter {
 public:
  struct Merge {
    std::string tree;
    /// If there are any, the tree has conflict markers.
    git::Git::Words conflicts;
  };

  struct Author {
    std::string name;
    std::string address;
    /// As git writes it. Empty for now.
    std::string date{};
  };

  /// One commit of a change, as its author wrote it.
  struct Original {
    git::CommitId id;
    git::CommitIds parents;
    Author author;
    std::string message;
  };

  CommitWriter(Path directory, Environment environment);

  const git::Git& git() const { return git_; }

  Merge merge(const git::CommitId& ours, const git::CommitId& theirs) const;
  /// Applies to `tree` what one commit changes, as a cherry-pick would.
  Merge pick(const std::string& tree, const Original& commit) const;
  std::string tree_of(const git::CommitId& commit) const;
  /// The tree of `commit`, with these paths as they are in `source`.
  std::string with_paths_from(const git::CommitId& source, const git::Git::Words& paths,
                              const git::CommitId& commit) const;
  /// Those that `source` has and `onto` lacks, oldest first.
  std::vector<Original> commits_between(const git::CommitId& onto,
                                        const git::CommitId& source) const;

  /// The user is its committer, and signs it if the user's git is set to.
  git::CommitId commit(const std::string& tree, const git::CommitIds& parents,
                       const std::string& message, const std::optional<Author>& author) const;
  /// A step on the way, in meshledger's name. The same arguments give the same commit.
  git::CommitId scratch_commit(const std::string& tree, const git::CommitIds& parents,
                               const std::string& message, Time time) const;

  /// As in `Name <address>`. Throws git's advice if the user has not said who they are.
  std::string committer() const;
  /// Whether this setting of git's is true.
  bool is_set(const std::string& setting) const;

 private:
  git::CommitId commit_tree(const Environment& environment, git::Git::Words options,
                            const std::string& tree, const git::CommitIds& parents) const;

  Path directory_;
  Environment environment_;
  git::Git git_;
};

}  // namespace meshledger::landing
