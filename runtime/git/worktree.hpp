#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "mesh/runs/inheritance.hpp"
#include "runtime/git/git.hpp"

namespace meshledger::runtime {

/// An agent's own checkout of its repository, in the ledger's folder and on a branch of its own.
class Worktree {
 public:
  static Path all_in(const Path& ledger) { return ledger / "worktrees"; }

  static Path path_of(const Path& ledger, const AgentId& agent) {
    return all_in(ledger) / Path{agent.str()}.filename();
  }

  /// Does nothing yet. Throws if there is no git.
  Worktree(const Path& ledger, const AgentSpawned& agent, const Environment& environment,
           Git::Runner run);

  /// Makes it, unless an earlier attempt has: from a merge of `inheritance`, or without any from
  /// the HEAD of the worktree that `origin` lies in. Returns the directory that stands for
  /// `origin`.
  Path open(const Path& origin, std::span<const mesh::Bequest> inheritance);

  /// Commits all that is not ignored. Throws if the worker has left the branch, or has put the
  /// content of the file `secret` into any other.
  void commit(std::string_view message, const Path& secret) const;
  /// Against the commit that `open` found.
  WorktreeState state() const;

  /// Why removing it would lose work, if it would. Files that git ignores count as work
  /// where they lie in `valued`, whose paths are absolute.
  std::optional<std::string> reason_to_keep(const std::vector<Path>& valued) const;
  /// With its branch.
  void remove() const;

 private:
  void add_to(const Git& source, const std::string& start) const;
  void check_out() const;
  /// Of all but the first, on which it stands. Throws for a conflict, naming the tasks and files.
  void merge(std::span<const mesh::Bequest> inheritance) const;
  /// Those of `bequests` that changed any of `files` since they parted from the commit `other`.
  std::vector<std::string> authors_of(const Git::Words& files,
                                      std::span<const mesh::Bequest> bequests,
                                      const std::string& other) const;
  bool has_uncommitted_changes() const;

  Path path_;
  std::string branch_;
  Git git_;
  std::string base_;
};

}  // namespace meshledger::runtime
