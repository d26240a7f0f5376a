#include "mesh/runs/scheduler/inherited_commits.hpp"

#include <set>

#include "mesh/runs/task.hpp"

namespace meshledger::mesh {

std::vector<InheritedCommit> inherited_commits_of(const History& history, const TaskAdded& task) {
  std::vector<InheritedCommit> inherited_commits;
  std::set<TaskId> met;
  for (std::vector stack(task.dependencies.rbegin(), task.dependencies.rend()); !stack.empty();) {
    const auto dependency = Task::known(history, stack.back());
    stack.pop_back();
    if (!met.insert(dependency.id()).second) continue;
    const auto worktree = dependency.worktree(history);
    if (worktree && dependency.phase() == TaskPhase::completed) {
      inherited_commits.push_back({.task = dependency.label(), .commit = worktree->commit});
      if (worktree->has_uncommitted_changes) inherited_commits.back().remainder = worktree->path;
    } else {
      const auto& further = dependency.terms.dependencies;
      stack.insert(stack.end(), further.rbegin(), further.rend());
    }
  }
  return inherited_commits;
}

}  // namespace meshledger::mesh
