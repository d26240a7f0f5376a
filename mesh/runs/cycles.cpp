#include "mesh/runs/cycles.hpp"

#include <algorithm>
#include <map>

namespace meshledger::mesh {

std::vector<const TaskAdded*> cycle_in(std::span<const TaskAdded> tasks) {
  struct Node {
    const TaskAdded* task = nullptr;
    /// How many of its dependencies the search has taken.
    std::size_t followed = 0;
    bool is_on_path = false;
  };
  std::map<TaskId, Node> nodes;
  for (const auto& task : tasks) nodes[task.task].task = &task;

  // Depth first, with a stack of its own, since a chain may be as long as the graph.
  std::vector<const TaskAdded*> path;
  for (const auto& start : tasks) {
    for (path.push_back(&start); !path.empty();) {
      auto& node = nodes.at(path.back()->task);
      const auto& dependencies = node.task->dependencies;
      node.is_on_path = node.followed < dependencies.size();
      if (!node.is_on_path) {
        path.pop_back();
        continue;
      }
      const auto next = nodes.find(dependencies[node.followed++]);
      if (next == nodes.end()) continue;
      if (next->second.is_on_path) return {std::ranges::find(path, next->second.task), path.end()};
      path.push_back(next->second.task);
    }
  }
  return {};
}

}  // namespace meshledger::mesh
