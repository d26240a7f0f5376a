#include "mesh/runs/keys.hpp"

#include "mesh/budgets/standing.hpp"
#include "mesh/budgets/stops.hpp"
#include "mesh/core/event_indexer.hpp"
#include "mesh/runs/phases.hpp"

namespace meshledger::mesh {
namespace {

namespace tags {

const Tag<RunOpened> run{'r', 'o'};
const Tag<RunMoved> run_moves{'r', 'm'};
const Tag<RunPatched> patches{'r', 'p'};
const Tag<TaskMoved> renewed_deadlines{'r', 'n'};

const Tag<GraphOpened> graph{'g', 'o'};
const Tag<GraphOpened> graphs_of_run{'g', 'r'};
const Tag<GraphOpened> graphs_of_task{'g', 't'};
const Tag<GraphStopped> graph_stop{'g', 's'};
const Tag<GraphEnded> graph_end{'g', 'e'};

const Tag<TaskAdded> task{'t', 'a'};
const Tag<TaskAdded> tasks{'t', 'g'};
const Tag<TaskAdded> dependents{'t', 'd'};
const Tag<TaskReported> reports{'t', 'r'};
const Tag<TaskMoved> moves_of_task{'t', 'm'};
const Tag<TaskMoved> moves_of_graph{'t', 'M'};
const Tag<TaskMoved> arrivals{'t', 'q'};
const Tag<TaskMoved> grants_from_queue{'t', 'Q'};
const Tag<TaskMoved> grants_of_permit{'t', 'p'};
const Tag<TaskMoved> move_of_worker{'t', 'w'};
const Tag<TaskMoved> move_of_council{'t', 'c'};
const Tag<DelegationMoved> delegation{'t', 'D'};

const Tag<TaskMoved> abandoned_waits{'u', 'a'};
const Tag<AttemptEnded> usage_limits{'u', 'l'};
const Tag<AttemptEnded> usage_limits_of_runtime{'u', 'r'};
const Tag<FleetCreated> fleets_started_by{'f', 's'};

const PresentTag<RunMoved> active_runs{'r', 'a'};
const PresentTag<RunOpened> runs_with_deadlines{'r', 'd'};
const PresentTag<TaskMoved> runs_with_renewed_deadlines{'r', 'D'};
const PresentTag<TaskMoved> claimable_tasks{'t', 'C'};
const PresentTag<TaskMoved> held_tasks{'t', 'h'};
const PresentTag<TaskMoved> timed_tasks{'t', 't'};
const PresentTag<TaskMoved> tasks_waiting_for_providers{'t', 'W'};
const PresentTag<DelegationMoved> open_delegations{'t', 'o'};

}  // namespace tags

}  // namespace

namespace keys {

Key<RunOpened> run(const RunId& run) { return {tags::run, {run.str()}}; }
Key<RunMoved> run_moves(const RunId& run) { return {tags::run_moves, {run.str()}}; }
Key<RunPatched> patches(const RunId& run) { return {tags::patches, {run.str()}}; }
Key<TaskMoved> renewed_deadlines(const RunId& run) {
  return {tags::renewed_deadlines, {run.str()}};
}

Key<GraphOpened> graph(const GraphId& graph) { return {tags::graph, {graph.str()}}; }
Key<GraphOpened> graphs(const RunId& run) { return {tags::graphs_of_run, {run.str()}}; }
Key<GraphOpened> graphs(const TaskId& parent) { return {tags::graphs_of_task, {parent.str()}}; }
Key<GraphStopped> graph_stop(const GraphId& graph) { return {tags::graph_stop, {graph.str()}}; }
Key<GraphEnded> graph_end(const GraphId& graph) { return {tags::graph_end, {graph.str()}}; }

Key<TaskAdded> task(const TaskId& task) { return {tags::task, {task.str()}}; }
Key<TaskAdded> tasks(const GraphId& graph) { return {tags::tasks, {graph.str()}}; }
Key<TaskAdded> dependents(const TaskId& task) { return {tags::dependents, {task.str()}}; }
Key<TaskReported> reports(const TaskId& task) { return {tags::reports, {task.str()}}; }

Key<TaskReported> reports(const TaskId& task, std::uint32_t attempt) {
  return {tags::reports, {task.str(), std::to_string(attempt)}};
}

Key<TaskMoved> moves(const TaskId& task) { return {tags::moves_of_task, {task.str()}}; }
Key<TaskMoved> moves(const GraphId& graph) { return {tags::moves_of_graph, {graph.str()}}; }

Key<TaskMoved> arrivals(const RunId& run, TaskPhase queue) {
  return {tags::arrivals, {run.str(), name_of(queue)}};
}

Key<TaskMoved> grants(const RunId& run, TaskPhase queue) {
  return {tags::grants_from_queue, {run.str(), name_of(queue)}};
}

Key<TaskMoved> grants(const RunId& run, std::uint32_t permit) {
  return {tags::grants_of_permit, {run.str(), std::to_string(permit)}};
}

Key<TaskMoved> task_move(const AgentId& worker) { return {tags::move_of_worker, {worker.str()}}; }
Key<TaskMoved> task_move(const MessageId& council) {
  return {tags::move_of_council, {council.str()}};
}

Key<DelegationMoved> delegation(const TaskId& task, std::uint32_t attempt) {
  return {tags::delegation, {task.str(), std::to_string(attempt)}};
}

Key<TaskMoved> abandoned_waits(std::string_view host, std::string_view runtime) {
  return {tags::abandoned_waits, {host, runtime}};
}

Key<AttemptEnded> usage_limits() { return {tags::usage_limits, {}}; }

Key<AttemptEnded> usage_limits(std::string_view host, std::string_view runtime) {
  return {tags::usage_limits_of_runtime, {host, runtime}};
}

Key<FleetCreated> fleets_started_by(const AgentId& actor) {
  return {tags::fleets_started_by, {actor.str()}};
}

PresentKey<RunMoved> active_runs(std::string_view session) {
  return {tags::active_runs, {session}};
}
PresentKey<RunOpened> runs_with_deadlines() { return {tags::runs_with_deadlines, {}}; }
PresentKey<TaskMoved> runs_with_renewed_deadlines() {
  return {tags::runs_with_renewed_deadlines, {}};
}
PresentKey<TaskMoved> claimable_tasks() { return {tags::claimable_tasks, {}}; }
PresentKey<TaskMoved> held_tasks(const AgentId& agent) { return {tags::held_tasks, {agent.str()}}; }
PresentKey<TaskMoved> timed_tasks() { return {tags::timed_tasks, {}}; }
PresentKey<TaskMoved> tasks_waiting_for_providers() {
  return {tags::tasks_waiting_for_providers, {}};
}
PresentKey<DelegationMoved> open_delegations() { return {tags::open_delegations, {}}; }
PresentKey<DelegationMoved> open_delegations(const RunId& run) {
  return {tags::open_delegations, {run.str()}};
}

}  // namespace keys

namespace {

void index_permit(const TaskMoved& event, IndexChanges& changes) {
  if (is_queued(event.to)) changes.added.push_back(keys::arrivals(event.run, event.to));
  if (!is_queued(event.from) || !event.permit) return;
  changes.added.push_back(keys::grants(event.run, event.from));
  changes.added.push_back(keys::grants(event.run, *event.permit));
}

void index_wait(const TaskMoved& event, IndexChanges& changes) {
  const PresentKey waiting{tags::tasks_waiting_for_providers, {event.task.str()}};
  if (event.to == TaskPhase::waiting_provider) changes.added.push_back(waiting);
  if (event.from != TaskPhase::waiting_provider) return;
  changes.dropped.push_back(waiting);
  if (const auto& limit = event.abandoned_limit)
    changes.added.push_back(keys::abandoned_waits(limit->host, limit->runtime));
}

void index_availability(const TaskMoved& event, IndexChanges& changes) {
  const auto& task = event.task.str();
  const PresentKey claimable{tags::claimable_tasks, {task}};
  if (is_claimable(event.from)) changes.dropped.push_back(claimable);
  if (is_claimable(event.to)) changes.added.push_back(claimable);
  if (!event.agent) return;

  const PresentKey held{tags::held_tasks, {event.agent->str(), task}};
  const PresentKey timed{tags::timed_tasks, {task}};
  if (is_held(event.from)) changes.dropped.insert(changes.dropped.end(), {held, timed});
  if (is_held(event.to)) changes.added.push_back(held);
  if (is_held(event.to) && (event.lease || event.deadline)) changes.added.push_back(timed);
}

}  // namespace

IndexChanges EventIndexer::operator()(const RunOpened& event) const {
  IndexChanges changes{.added = {keys::run(event.run)}};
  if (event.deadline)
    changes.added.push_back(PresentKey{tags::runs_with_deadlines, {event.run.str()}});
  return changes;
}

IndexChanges EventIndexer::operator()(const RunMoved& event) const {
  IndexChanges changes{.added = {keys::run_moves(event.run)}};
  if (!is_active(event.status)) {
    changes.dropped = {PresentKey{tags::runs_with_deadlines, {event.run.str()}},
                       PresentKey{tags::runs_with_renewed_deadlines, {event.run.str()}}};
  }
  if (!event.session) return changes;
  const PresentKey active{tags::active_runs, {*event.session, event.run.str()}};
  changes.dropped.push_back(active);
  if (is_active(event.status)) changes.added.push_back(active);
  return changes;
}

IndexChanges EventIndexer::operator()(const RunPatched& event) const {
  return {.added = {keys::patches(event.run)}};
}

IndexChanges EventIndexer::operator()(const GraphOpened& event) const {
  IndexChanges changes{.added = {keys::graph(event.graph), keys::graphs(event.run)}};
  if (event.parent) changes.added.push_back(keys::graphs(*event.parent));
  return changes;
}

IndexChanges EventIndexer::operator()(const GraphStopped& event) const {
  return {.added = {keys::graph_stop(event.graph)}};
}

IndexChanges EventIndexer::operator()(const GraphEnded& event) const {
  return {.added = {keys::graph_end(event.graph)}};
}

IndexChanges EventIndexer::operator()(const TaskAdded& event) const {
  IndexChanges changes{.added = {keys::task(event.task), keys::tasks(event.graph)}};
  for (const auto& dependency : event.dependencies)
    changes.added.push_back(keys::dependents(dependency));
  if (event.budget) changes.added.push_back(keys::budgets());
  return changes;
}

IndexChanges EventIndexer::operator()(const TaskMoved& event) const {
  IndexChanges changes{.added = {keys::moves(event.task), keys::moves(event.graph)}};
  if (event.to == TaskPhase::starting && event.agent)
    changes.added.push_back(keys::task_move(*event.agent));
  if (event.to == TaskPhase::approving && event.message)
    changes.added.push_back(keys::task_move(*event.message));
  if (event.to == TaskPhase::waiting && event.deadline) {
    changes.added.push_back(keys::renewed_deadlines(event.run));
    changes.added.push_back(PresentKey{tags::runs_with_renewed_deadlines, {event.run.str()}});
  }
  if (event.failure == FailureKind::budget_exhausted)
    changes.added.push_back(keys::budget_stops(event.graph));
  index_permit(event, changes);
  index_wait(event, changes);
  index_availability(event, changes);
  return changes;
}

IndexChanges EventIndexer::operator()(const TaskReported& event) const {
  return {.added = {keys::reports(event.task, event.attempt)}};
}

IndexChanges EventIndexer::operator()(const DelegationMoved& event) const {
  const PresentKey open{tags::open_delegations,
                        {event.run.str(), event.task.str(), std::to_string(event.attempt)}};
  IndexChanges changes{.added = {keys::delegation(event.task, event.attempt)}, .dropped = {open}};
  if (!is_final(event.stage)) changes.added.push_back(open);
  return changes;
}

}  // namespace meshledger::mesh
