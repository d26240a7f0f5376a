#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/core/history.hpp"

namespace meshledger::mesh {

/// The commit that a completed task left in its worktree.
struct InheritedCommit {
  /// The task's key, or else its id.
  std::string task;
  std::string commit;
  /// The worktree, if some of the work lies there uncommitted.
  std::optional<std::string> remainder{};
};

/// What a task's worktree starts from, in the order of its dependencies. One that left no commit,
/// such as a review, passes on those of its own.
std::vector<InheritedCommit> inherited_commits_of(const History& history, const TaskAdded& task);

}  // namespace meshledger::mesh
