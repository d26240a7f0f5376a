#include "mesh/runs/creation.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "mesh/fleets/rules.hpp"
#include "mesh/messages/rules.hpp"
#include "mesh/runs/cycles.hpp"
#include "mesh/runs/scheduler/steps.hpp"
#include "schema/rule_limits.hpp"

namespace meshledger::mesh {
namespace {

Refusal malformed(std::string_view what) {
  return refuse(Refusal::invalid_argument, "{} does not fit its run, its graph or its caller",
                what);
}

bool is_well_formed(const Caller& caller, const RunOpened& run, const TaskAdded& task) {
  const bool is_local = task.executor == Executor::local;
  const bool is_held_back = task.dependency_failure == DependencyFailure::hold;
  const bool fits_family =
      run.goal ? task.key && is_local && !is_held_back : !task.key && task.role && is_held_back;
  const bool has_executor = is_local ? task.worker && task.worker->parent == caller.worker()
                                     : !task.worker && task.assignee;
  return fits_family && has_executor && task.run == run.run && task.author == caller.actor.id &&
         task.max_attempts >= 1 && task.max_attempts <= limits::most_task_attempts &&
         std::set(task.dependencies.begin(), task.dependencies.end()).size() ==
             task.dependencies.size();
}

/// What would keep the task's executor, or its council, from ever being called on.
std::optional<Refusal> check_executor(const RuleContext& context, const RunOpened& run,
                                      const TaskAdded& task) {
  const auto& history = context.history;
  if (task.approval) {
    const auto council = decide(context, council_for(task, *task.approval, {}));
    if (!council)
      return refuse(council.refusal().code, "'approval': {}", council.refusal().message);
  }
  if (task.worker && task.worker->parent) {
    auto refusal = check_child(history, *task.worker->parent, worker_for(task, *task.worker, {}));
    if (refusal && refusal->code == Refusal::too_deep)
      return refuse(Refusal::budget_exhausted, "budget_exhausted: {}", refusal->message);
    return refusal;
  }
  if (const auto worker = context.caller.worker();
      worker && task.executor == Executor::remote_mesh &&
      history.known(keys::agent(*worker)).access == FileAccess::read)
    return refuse(Refusal::not_allowed,
                  "you may only read, and that cannot be enforced on a remote agent");
  if (task.worker || task.executor == Executor::remote_mesh ||
      assignee_fleet_of(history, run, task))
    return std::nullopt;
  const auto assignee = task.assignee.value_or(AgentId{});
  const auto fleet = run.scene.value_or(context.caller.fleet.value_or(FleetId{}));
  return refuse(
      Refusal::unknown_agent, "'assigned_to' must be in the run's fleet, and {}",
      recipient_warning(history, fleet, assignee).value_or(fmt::format("{} is not", assignee)));
}

std::optional<Refusal> check_dependencies(const History& history, const GraphId& graph,
                                          const std::vector<TaskAdded>& tasks) {
  std::set<TaskId> newcomers;
  for (const auto& task : tasks) {
    if (history.has(keys::task(task.task)) || !newcomers.insert(task.task).second)
      return refuse(Refusal::id_taken, "there is already a task {}", task.task);
  }
  for (const auto& task : tasks) {
    for (const auto& dependency : task.dependencies) {
      if (newcomers.contains(dependency)) continue;
      const auto earlier = history.last(keys::task(dependency));
      if (earlier && earlier->graph == graph) continue;
      return refuse(Refusal::dependency_missing,
                    "dependency_missing: 'depends_on' names {}, which is not a task of this run",
                    dependency);
    }
  }
  const auto cycle = cycle_in(tasks);
  if (cycle.empty()) return std::nullopt;
  std::vector<std::string> names;
  names.reserve(cycle.size());
  for (const auto* task : cycle) names.push_back(task->key.value_or(task->task.str()));
  auto refusal =
      refuse(Refusal::dependency_cycle, "dependency_cycle: {} -> {}, each depending on the next",
             fmt::join(names, " -> "), names.front());
  refusal.item = item_of(*cycle.front()) + ".depends_on";
  return refusal;
}

std::optional<Refusal> check_graph_size(const History& history, const RunOpened& run,
                                        std::size_t newcomers) {
  std::size_t used = 0;
  for (const auto& graph : history.all(keys::graphs(run.run)))
    used += size_of(history, graph.graph);
  if (used + newcomers <= run.task_limit) return std::nullopt;
  return refuse(Refusal::budget_exhausted,
                "budget_exhausted: 'tasks' would make {} in this run, and the limit is {}{}",
                used + newcomers, run.task_limit, run.goal ? " (MESHLEDGER_GRAPH_MAX_TASKS)" : "");
}

/// Adds the tasks to the events that come before them.
Decision add_tasks(const RuleContext& context, const RunOpened& run, const GraphId& graph,
                   const std::vector<TaskAdded>& tasks, std::vector<Body> events) {
  const auto& history = context.history;
  if (auto refusal = check_graph_size(history, run, tasks.size())) return *refusal;
  if (auto refusal = check_dependencies(history, graph, tasks)) return *refusal;
  for (auto ordinal = size_of(history, graph); const auto& task : tasks) {
    if (task.graph != graph || task.ordinal != ordinal++ ||
        !is_well_formed(context.caller, run, task))
      return malformed("a task");
    if (auto refusal = check_executor(context, run, task)) return about(task, *refusal);
    events.emplace_back(task);
  }
  return events;
}

std::optional<Refusal> check_new_graph(const History& history, const RunOpened& run,
                                       const GraphOpened& graph, std::size_t size) {
  if (graph.run != run.run || history.has(keys::graph(graph.graph)) ||
      (run.goal ? size == 0 || graph.size != size
                : graph.size || graph.mode != FailureMode::collect_all))
    return malformed("a graph");
  const bool is_by_quorum = graph.mode == FailureMode::quorum;
  if (is_by_quorum ? graph.quorum >= 1U && graph.quorum <= size : !graph.quorum)
    return std::nullopt;
  return refuse(Refusal::invalid_argument,
                "'quorum' must be from 1 to the number of tasks, {}. It is required if "
                "'failure_mode' is quorum, and not allowed otherwise",
                size);
}

}  // namespace

Decision decide(const RuleContext& context, const OpenRun& command) {
  const auto& history = context.history;
  const auto& [run, repository, graph, tasks, budget] = command;
  if (run.goal && enclosing_task(context)) {
    return refuse(Refusal::invalid_argument,
                  "'goal' is not allowed here: tasks that you nest share your own run's goal");
  }
  if (history.has(keys::fleet(run.run)))
    return refuse(Refusal::id_taken, "there is already a fleet {}", run.run);
  if (run.scene && !history.has(keys::fleet(*run.scene))) {
    return refuse(Refusal::unknown_fleet,
                  "'collaboration_scene_id' must be a fleet, and there is none called {}",
                  *run.scene);
  }
  if (run.goal.has_value() == run.title.has_value() || run.parent != context.caller.worker() ||
      graph.parent || run.permits < 1 || run.permits > limits::permits_per_run ||
      run.task_limit > limits::tasks_per_run)
    return malformed("a run");
  if (auto refusal = check_new_graph(history, run, graph, tasks.size())) return *refusal;

  const auto opening =
      run.goal ? RunMoved{.run = run.run, .status = RunStatus::running}
               : RunMoved{.run = run.run, .status = RunStatus::open, .session = run.session};
  return add_tasks(context, run, graph.graph, tasks,
                   {FleetCreated{.fleet = run.run, .repository = repository, .budget = budget}, run,
                    opening, graph});
}

Decision decide(const RuleContext& context, const NestGraph& command) {
  const auto& history = context.history;
  const auto& [graph, tasks] = command;
  const auto parent = enclosing_task(context);
  if (!parent || graph.parent != parent->id()) return malformed("a nested graph");
  if (!is_at_work(history, context.caller.actor.id) ||
      is_halted(history, parent->terms.graph, context.now))
    return refuse(Refusal::run_ended, "your task is being stopped, so it can start nothing");
  if (parent->phase() != TaskPhase::running)
    return refuse(Refusal::busy, "your task has a nested call open; wait for its answer");
  const auto run = history.known(keys::run(parent->terms.run));
  if (auto refusal = check_new_graph(history, run, graph, tasks.size())) return *refusal;
  return add_tasks(context, run, graph.graph, tasks, {graph});
}

Decision decide(const RuleContext& context, const AddTasks& command) {
  const auto run = run_to_change(context, command.run, true);
  if (!run) return run.refusal();
  return add_tasks(context, run->terms, run->graph, command.tasks, {});
}

std::string item_of(const TaskAdded& task) { return fmt::format("tasks[{}]", task.ordinal); }

Refusal about(const TaskAdded& task, Refusal refusal) {
  if (task.key) refusal.message += fmt::format(" (in task {})", *task.key);
  refusal.item = item_of(task);
  return refusal;
}

std::optional<Task> enclosing_task(const RuleContext& context) {
  const auto worker = context.caller.worker();
  auto task = worker ? Task::of_worker(context.history, *worker) : std::nullopt;
  return task && task->is_of_goal() ? task : std::nullopt;
}

std::optional<Refusal> check_run_access(const Caller& caller, const Run& run, bool as_member) {
  const auto worker = caller.worker();
  if (!worker || worker == run.terms.parent || (as_member && caller.fleet == run.id()))
    return std::nullopt;
  return refuse(Refusal::not_allowed, "a worker may do this only to a run that it opened");
}

std::optional<Refusal> check_run_change(const RuleContext& context, const Run& run,
                                        bool as_member) {
  if (run.terms.goal) {
    return refuse(Refusal::not_allowed,
                  "run {} is a goal, whose graph is fixed; cancel_fleet stops it", run.id());
  }
  if (context.history.has(keys::graph_stop(run.graph)))
    return refuse(Refusal::run_ended, "run {} was cancelled; start another", run.id());
  return check_run_access(context.caller, run, as_member);
}

Outcome<Task> task_to_change(const RuleContext& context, const TaskId& id, Goals goals) {
  auto task = Task::load(context.history, id);
  if (!task) return task;
  const auto run = Run::known(context.history, task->terms.run);
  if (auto refusal = run.terms.goal && goals == Goals::included
                         ? check_run_access(context.caller, run, true)
                         : check_run_change(context, run, true))
    return *refusal;
  if (const auto worker = context.caller.worker(); worker && worker != task->terms.author)
    return refuse(Refusal::not_allowed, "a worker may do this only to a task that it added");
  return task;
}

Outcome<Run> run_to_change(const RuleContext& context, const RunId& id, bool as_member) {
  auto run = Run::load(context.history, id);
  if (!run) return run;
  if (auto refusal = check_run_change(context, *run, as_member)) return *refusal;
  return run;
}

}  // namespace meshledger::mesh
