#pragma once

#include <optional>

#include "mesh/runs/task.hpp"

/// Work that a budget has stopped. It has failed, but it goes on where it was: the same worker gets
/// another attempt, in its worktree and its host's session.
namespace meshledger::mesh {

namespace keys {
/// The moves by which the graph's tasks failed for lack of budget.
Key<TaskMoved> budget_stops(const GraphId& graph);
}  // namespace keys

/// The latest of the agent's attempts that a budget stopped.
std::optional<Fact<AttemptEnded>> last_budget_stop_of(const History& history, const AgentId& agent);
/// Whether that is its last attempt, and its work has been neither landed nor discarded since.
bool is_stopped_by_budget(const History& history, const AgentId& agent);

/// The worker that the task had last, if it is stopped so.
std::optional<AgentId> stopped_worker_of(const History& history, const Task& task);
/// Whether a task of the graph has failed for lack of budget, and has not been retried.
bool has_budget_stop(const History& history, const GraphId& graph);

/// The graph that the task's worker had nested when a budget stopped it, until the worker has
/// taken that graph up again or nested another.
std::optional<GraphId> interrupted_graph_of(const History& history, const Task& parent);

}  // namespace meshledger::mesh
