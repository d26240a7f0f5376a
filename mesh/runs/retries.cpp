#include "mesh/runs/retries.hpp"

#include <map>

#include "mesh/budgets/stops.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/creation.hpp"

namespace meshledger::mesh {
namespace {

/// By their places in their graph.
using RetriedTasks = std::map<std::uint32_t, Task>;

/// Adds what lacked these tasks' results, and so on down. A task that succeeded ends the chain.
void add_dependents(const History& history, RetriedTasks& retried) {
  std::vector<TaskId> unvisited;
  for (const auto& [ordinal, task] : retried) unvisited.push_back(task.id());
  while (!unvisited.empty()) {
    const auto dependents = history.all(keys::dependents(unvisited.back()));
    unvisited.pop_back();
    for (const auto& terms : dependents) {
      const auto task = Task::of(history, terms, Reading::typed_fields);
      if (task.may_be_retried() && retried.emplace(terms.ordinal, task).second)
        unvisited.push_back(task.id());
    }
  }
}

/// A graph that stops at the first failure can go on only without any.
std::optional<Refusal> add_stopped_tasks(const History& history, const GraphId& graph,
                                         RetriedTasks& retried) {
  for (const auto& task : tasks_of(history, graph, Reading::typed_fields)) {
    if (task.phase() == TaskPhase::cancelled) retried.emplace(task.terms.ordinal, task);
  }
  add_dependents(history, retried);
  for (const auto& task : tasks_of(history, graph, Reading::typed_fields)) {
    if (!task.has_failed() || retried.contains(task.terms.ordinal)) continue;
    return refuse(Refusal::wrong_status,
                  "the run stops at its first failure, and task {} has failed too; retry the run",
                  task.label());
  }
  return std::nullopt;
}

/// A worker that a budget stopped never had the results of the graph that it had nested.
bool is_callers_interrupted_graph(const RuleContext& context, const GraphId& graph) {
  const auto parent = enclosing_task(context);
  return parent && parent->phase() == TaskPhase::running &&
         interrupted_graph_of(context.history, *parent) == graph;
}

std::optional<Refusal> check_can_go_on(const RuleContext& context, const GraphOpened& graph) {
  const auto end = end_of(context.history, graph.graph);
  if (!end && is_halted(context.history, graph.graph, context.now))
    return refuse(Refusal::tasks_active, "run {} is being stopped; wait for its end", graph.run);
  if (end && graph.parent && !is_callers_interrupted_graph(context, graph.graph)) {
    return refuse(Refusal::wrong_status, "task {} has had these tasks' results; retry that task",
                  Task::known(context.history, *graph.parent).label());
  }
  if (end && end->reason == GraphEnding::quorum_reached)
    return refuse(Refusal::wrong_status, "run {} has reached its quorum", graph.run);
  return std::nullopt;
}

/// Checks that the goal can go on, and adds the tasks that must be retried along with these.
std::optional<Refusal> widen_for_goal(const RuleContext& context, RetriedTasks& retried) {
  const auto& history = context.history;
  const auto first = retried.begin()->second;
  const auto graph = history.known(keys::graph(first.terms.graph));
  if (auto refusal = check_can_go_on(context, graph)) return refusal;
  const auto end = end_of(history, graph.graph);
  if (end && end->reason == GraphEnding::failed_fast)
    return add_stopped_tasks(history, graph.graph, retried);
  add_dependents(history, retried);
  return std::nullopt;
}

/// A task that lacks a dependency would only fail again.
std::optional<Refusal> check_any_can_start(const History& history, const RetriedTasks& retried) {
  const auto is_missing = [&](const TaskId& id) {
    const auto dependency = Task::known(history, id);
    return dependency.may_be_retried() && !retried.contains(dependency.terms.ordinal);
  };
  std::optional<Refusal> refusal;
  for (const auto& [ordinal, task] : retried) {
    const auto& dependencies = task.terms.dependencies;
    const auto missing = std::ranges::find_if(dependencies, is_missing);
    if (missing != dependencies.end() &&
        task.terms.dependency_failure != DependencyFailure::partial) {
      refusal = refuse(Refusal::wrong_status, "task {} needs task {}; retry that one, or the run",
                       task.label(), Task::known(history, *missing).label());
    } else if (dependency_state_of(history, task.terms) != DependencyState::broken) {
      return std::nullopt;
    }
  }
  return refusal;
}

Decision moves_to_waiting(const RuleContext& context, const RetriedTasks& retried,
                          const std::optional<std::string>& host) {
  const auto& history = context.history;
  const auto& first = retried.begin()->second;
  const auto run = history.known(keys::run(first.terms.run));
  auto headcount = headcount_of(history, first.terms.graph);
  const bool reopens_run =
      end_of(history, first.terms.graph) && !history.known(keys::graph(first.terms.graph)).parent;
  std::vector<Body> events;
  for (const auto& [ordinal, task] : retried) {
    if (history.has(keys::redaction(task.terms.position))) {
      return refuse(Refusal::not_allowed, "task {} was redacted; add it again as a new task",
                    task.label());
    }
    auto move = task.move(headcount, TaskPhase::waiting);
    if (host) move.host = host;
    if (events.empty() && run.deadline && reopens_run)
      move.deadline = context.now + (*run.deadline - run.time);
    headcount = move.headcount;
    events.emplace_back(std::move(move));
  }
  return events;
}

std::optional<Refusal> check_worker_retry(const RuleContext& context, const AgentSpawned& agent,
                                          Position spawning) {
  const auto& history = context.history;
  const auto& id = agent.agent;
  if (!may_command(context, id))
    return refuse(Refusal::not_allowed, "a worker may retry only the agents that it spawned");
  if (agent.review_council || history.has(keys::task_move(id))) {
    return refuse(Refusal::not_allowed, "agent {} is {}; retry {}", id,
                  agent.review_council ? "a reviewer" : "the worker of a task",
                  agent.review_council ? "the author of the change" : "the task");
  }
  if (const auto ending = last_ending_of(history, id);
      !ending || ending->status == AgentStatus::complete) {
    return refuse(Refusal::wrong_status, "agent {} is {}, and only one that failed can be retried",
                  id, name_of(status_of(history, id)));
  }
  if (history.has(keys::redaction(spawning)))
    return refuse(Refusal::not_allowed, "the prompt of agent {} was redacted; spawn another", id);
  return check_unsettled(history, id);
}

}  // namespace

Decision decide(const RuleContext& context, const RetryTasks& command) {
  RetriedTasks retried;
  for (const auto& id : command.tasks) {
    const auto task = task_to_change(context, id, Goals::included);
    if (!task) return task.refusal();
    if (!task->may_be_retried()) {
      return refuse(Refusal::wrong_status, "task {} is {}, and only a failed one can be retried",
                    task->label(), task->status());
    }
    if (!retried.empty() && retried.begin()->second.terms.graph != task->terms.graph)
      return refuse(Refusal::invalid_argument, "tasks of several graphs cannot be retried at once");
    retried.emplace(task->terms.ordinal, *task);
  }
  if (retried.empty()) return refuse(Refusal::wrong_status, "no task has failed");
  if (retried.begin()->second.is_of_goal()) {
    auto refusal = widen_for_goal(context, retried);
    if (!refusal) refusal = check_any_can_start(context.history, retried);
    if (refusal) return *refusal;
  }
  return moves_to_waiting(context, retried, command.host);
}

Decision decide(const RuleContext& context, const RetryRun& command) {
  const auto run = Run::load(context.history, command.run);
  if (!run) return run.refusal();
  RetryTasks retry{.tasks = {}, .host = command.host};
  for (const auto& task : tasks_of(context.history, run->graph, Reading::typed_fields)) {
    if (task.may_be_retried()) retry.tasks.push_back(task.id());
  }
  return decide(context, retry);
}

Decision decide(const RuleContext& context, const RetryWorker& command) {
  const auto& history = context.history;
  const auto& attempt = command.attempt;
  const auto agent = history.last(keys::agent(attempt.agent));
  if (!agent) return refuse(Refusal::unknown_agent, "there is no worker {}", attempt.agent);
  if (auto refusal = check_worker_retry(context, *agent, agent->position)) return *refusal;
  if (!is_next_attempt(history, attempt))
    return refuse(Refusal::invalid_argument, "that is not the next attempt of {}", attempt.agent);
  if (status_of(history, agent->fleet) == FleetStatus::running) return emit(attempt);
  return emit(attempt, FleetStatusChanged{.fleet = agent->fleet, .status = FleetStatus::running});
}

}  // namespace meshledger::mesh
