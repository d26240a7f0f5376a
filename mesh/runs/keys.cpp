#include "mesh/runs/keys.hpp"

#include "mesh/runs/phases.hpp"

namespace meshledger::mesh {
namespace {

using eventlog::IndexChanges;
using eventlog::IndexKey;

/// All these keys share one tag, and are told apart by their first part.
constexpr char tag = '1';

}  // namespace

namespace keys {

Key<RunOpened> run(const RunId& run) { return {tag, {"run", run.str()}}; }
Key<RunMoved> run_moves(const RunId& run) { return {tag, {"status", run.str()}}; }
Key<RunPatched> patches(const RunId& run) { return {tag, {"patch", run.str()}}; }

Key<GraphOpened> graph(const GraphId& graph) { return {tag, {"graph", graph.str()}}; }
Key<GraphOpened> graphs(const RunId& run) { return {tag, {"graphs", run.str()}}; }
Key<GraphOpened> graphs(const TaskId& parent) { return {tag, {"nested", parent.str()}}; }
Key<GraphStopped> graph_stop(const GraphId& graph) { return {tag, {"stop", graph.str()}}; }
Key<GraphEnded> graph_end(const GraphId& graph) { return {tag, {"end", graph.str()}}; }

Key<TaskAdded> task(const TaskId& task) { return {tag, {"task", task.str()}}; }
Key<TaskAdded> tasks(const GraphId& graph) { return {tag, {"tasks", graph.str()}}; }
Key<TaskAdded> dependents(const TaskId& task) { return {tag, {"after", task.str()}}; }
Key<TaskReported> reports(const TaskId& task) { return {tag, {"report", task.str()}}; }

Key<TaskReported> reports(const TaskId& task, std::uint32_t attempt) {
  return {tag, {"report", task.str(), std::to_string(attempt)}};
}

Key<TaskMoved> moves(const TaskId& task) { return {tag, {"move", task.str()}}; }
Key<TaskMoved> moves(const GraphId& graph) { return {tag, {"moves", graph.str()}}; }

Key<TaskMoved> arrivals(const RunId& run, TaskPhase queue) {
  return {tag, {"arrival", run.str(), name_of(queue)}};
}

Key<TaskMoved> grants(const RunId& run, TaskPhase queue) {
  return {tag, {"grant", run.str(), name_of(queue)}};
}

Key<TaskMoved> grants(const RunId& run, std::uint32_t permit) {
  return {tag, {"permit", run.str(), std::to_string(permit)}};
}

Key<TaskMoved> task_move(const AgentId& worker) { return {tag, {"worker", worker.str()}}; }
Key<TaskMoved> task_move(const MessageId& council) { return {tag, {"council", council.str()}}; }

Key<DelegationMoved> delegation(const TaskId& task, std::uint32_t attempt) {
  return {tag, {"delegation", task.str(), std::to_string(attempt)}};
}

Key<TaskMoved> abandoned_waits() { return {tag, {"unwaited"}}; }
Key<AttemptEnded> usage_limits() { return {tag, {"limits"}}; }

Key<AttemptEnded> usage_limits(std::string_view host, std::string_view runtime) {
  return {tag, {"limit", host, runtime}};
}

Key<FleetCreated> fleets_started_by(const AgentId& actor) { return {tag, {"lead", actor.str()}}; }

Key<RunMoved> active_runs(std::string_view session) { return {tag, {"active", session}}; }
Key<RunOpened> runs_with_deadlines() { return {tag, {"deadline"}}; }
Key<TaskMoved> claimable_tasks() { return {tag, {"claimable"}}; }
Key<TaskMoved> held_tasks(const AgentId& agent) { return {tag, {"held", agent.str()}}; }
Key<TaskMoved> timed_tasks() { return {tag, {"timed"}}; }
Key<TaskMoved> tasks_waiting_for_providers() { return {tag, {"provider"}}; }
Key<DelegationMoved> open_delegations() { return {tag, {"abroad"}}; }
Key<DelegationMoved> open_delegations(const RunId& run) { return {tag, {"abroad", run.str()}}; }

}  // namespace keys

namespace {

void index_permit(const TaskMoved& event, IndexChanges& changes) {
  if (is_queued(event.to)) changes.added.push_back(keys::arrivals(event.run, event.to));
  if (!is_queued(event.from) || !event.permit) return;
  changes.added.push_back(keys::grants(event.run, event.from));
  changes.added.push_back(keys::grants(event.run, *event.permit));
}

void index_wait(const TaskMoved& event, IndexChanges& changes) {
  const IndexKey waiting{tag, {"provider", event.task.str()}};
  if (event.to == TaskPhase::waiting_provider) changes.added.push_back(waiting);
  if (event.from != TaskPhase::waiting_provider) return;
  changes.dropped.push_back(waiting);
  if (event.to == TaskPhase::cancelled) changes.added.push_back(keys::abandoned_waits());
}

void index_availability(const TaskMoved& event, IndexChanges& changes) {
  const auto& task = event.task.str();
  const IndexKey claimable{tag, {"claimable", task}};
  if (is_claimable(event.from)) changes.dropped.push_back(claimable);
  if (is_claimable(event.to)) changes.added.push_back(claimable);
  if (!event.agent) return;

  const IndexKey held{tag, {"held", event.agent->str(), task}};
  const IndexKey timed{tag, {"timed", task}};
  if (is_held(event.from)) changes.dropped.insert(changes.dropped.end(), {held, timed});
  if (is_held(event.to)) changes.added.push_back(held);
  if (is_held(event.to) && (event.lease || event.deadline)) changes.added.push_back(timed);
}

}  // namespace

IndexChanges index_changes_of(const RunOpened& event) {
  IndexChanges changes{.added = {keys::run(event.run)}};
  if (event.deadline) changes.added.push_back({tag, {"deadline", event.run.str()}});
  return changes;
}

IndexChanges index_changes_of(const RunMoved& event) {
  IndexChanges changes{.added = {keys::run_moves(event.run)}};
  if (!is_active(event.status)) changes.dropped.push_back({tag, {"deadline", event.run.str()}});
  if (!event.session) return changes;
  const IndexKey active{tag, {"active", *event.session, event.run.str()}};
  changes.dropped.push_back(active);
  if (is_active(event.status)) changes.added.push_back(active);
  return changes;
}

IndexChanges index_changes_of(const RunPatched& event) {
  return {.added = {keys::patches(event.run)}};
}

IndexChanges index_changes_of(const GraphOpened& event) {
  IndexChanges changes{.added = {keys::graph(event.graph), keys::graphs(event.run)}};
  if (event.parent) changes.added.push_back(keys::graphs(*event.parent));
  return changes;
}

IndexChanges index_changes_of(const GraphStopped& event) {
  return {.added = {keys::graph_stop(event.graph)}};
}

IndexChanges index_changes_of(const GraphEnded& event) {
  return {.added = {keys::graph_end(event.graph)}};
}

IndexChanges index_changes_of(const TaskAdded& event) {
  IndexChanges changes{.added = {keys::task(event.task), keys::tasks(event.graph)}};
  for (const auto& dependency : event.dependencies)
    changes.added.push_back(keys::dependents(dependency));
  return changes;
}

IndexChanges index_changes_of(const TaskMoved& event) {
  IndexChanges changes{.added = {keys::moves(event.task), keys::moves(event.graph)}};
  if (event.to == TaskPhase::starting && event.agent)
    changes.added.push_back(keys::task_move(*event.agent));
  if (event.to == TaskPhase::approving && event.message)
    changes.added.push_back(keys::task_move(*event.message));
  index_permit(event, changes);
  index_wait(event, changes);
  index_availability(event, changes);
  return changes;
}

IndexChanges index_changes_of(const TaskReported& event) {
  return {.added = {keys::reports(event.task, event.attempt)}};
}

IndexChanges index_changes_of(const DelegationMoved& event) {
  const IndexKey open{tag,
                      {"abroad", event.run.str(), event.task.str(), std::to_string(event.attempt)}};
  IndexChanges changes{.added = {keys::delegation(event.task, event.attempt)}, .dropped = {open}};
  if (!is_final(event.stage)) changes.added.push_back(open);
  return changes;
}

}  // namespace meshledger::mesh
