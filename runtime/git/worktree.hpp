#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/git/git.hpp"
#include "schema/events.hpp"

namespace meshledger::runtime {

/// An agent's own checkout of its repository, in the ledger's folder and on a branch of its own.
class Worktree {
 public:
  static Path all_in(const Path& ledger) { return ledger / "worktrees"; }

  /// Does nothing yet. Throws if there is no git.
  Worktree(const Path& ledger, const AgentSpawned& agent, const Environment& environment);

  const Path& path() const { return path_; }

  /// Makes it from the HEAD of the worktree that `origin` lies in, unless an earlier attempt has.
  /// Returns the directory that stands for `origin`. `run` is given the one step that can be long.
  Path open(const Path& origin, const std::function<void(Invocation)>& run);

  /// Commits all that is not ignored, unless the worker has left the branch.
  void commit(std::string_view message) const;
  /// Against the commit that `open` found.
  WorktreeState state() const;

  /// Why removing it would lose work, if it would. `artifacts` are absolute.
  std::optional<std::string> reason_to_keep(const std::vector<Path>& artifacts) const;
  /// With its branch.
  void remove() const;

 private:
  bool has_uncommitted_changes() const;
  bool has_branch(const Git& git) const;

  Path path_;
  std::string branch_;
  Git git_;
  std::string base_;
};

}  // namespace meshledger::runtime
