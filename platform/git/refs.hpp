#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/git/git.hpp"

namespace meshledger::git {

/// In full.
using CommitId = std::string;
using CommitIds = std::vector<CommitId>;

/// A local or a remote-tracking branch.
struct Branch {
  /// In full, as in refs/remotes/origin/main.
  std::string ref;

  bool is_remote() const { return ref.starts_with("refs/remotes/"); }
  /// As in main, for either kind.
  std::string name() const;
};

/// An entry of a branch's reflog.
struct Move {
  CommitId to;
  /// The start of the second in which it happened.
  Time time;
  /// Git's words, such as "update by push".
  std::string reason;
};

/// The names that a repository has for its commits. "The remote" is origin, or else the only one.
class Refs {
 public:
  Refs(const Path& directory, Environment environment);

  /// Throws std::invalid_argument unless `revision` names a commit, and can be read in only one
  /// way. It is never read as an option, and a full name never as a short one.
  CommitId resolve(const std::string& revision) const;
  /// Nothing for a tag, an id, or any other revision that is not just a branch.
  std::optional<Branch> branch_named(const std::string& revision) const;

  /// The remote's default branch, or else its main or master, or else the local one. Nothing if
  /// there is none, or if there are both of those and nothing says which it is.
  std::optional<Branch> main_branch() const;
  /// The remote's branch of the same name if there is one, and else `branch` itself.
  Branch as_pushed(const Branch& branch) const;
  /// Newest first. Git keeps them only in the clone where they happened, and for 90 days.
  std::vector<Move> moves_of(const Branch& branch) const;

 private:
  void require_one_meaning(const std::string& name) const;
  bool abbreviates_a_commit(const std::string& name) const;
  /// Those of `refs` that there are.
  Git::Words existing(const Git::Words& refs) const;
  std::string remote_prefix() const;

  Git git_;
};

}  // namespace meshledger::git
