#include "mesh/runs/scheduler/inheritance.hpp"

#include <set>

#include "mesh/runs/task.hpp"

namespace meshledger::mesh {

std::vector<Bequest> inheritance_of(const History& history, const TaskAdded& task) {
  std::vector<Bequest> bequests;
  std::set<TaskId> met;
  for (std::vector stack(task.dependencies.rbegin(), task.dependencies.rend()); !stack.empty();) {
    const auto dependency = Task::known(history, stack.back());
    stack.pop_back();
    if (!met.insert(dependency.id()).second) continue;
    const auto worktree = dependency.worktree(history);
    if (worktree && dependency.phase() == TaskPhase::completed) {
      bequests.push_back({.task = dependency.label(), .commit = worktree->commit});
      if (worktree->has_uncommitted_changes) bequests.back().remainder = worktree->path;
    } else {
      const auto& further = dependency.terms.dependencies;
      stack.insert(stack.end(), further.rbegin(), further.rend());
    }
  }
  return bequests;
}

}  // namespace meshledger::mesh
