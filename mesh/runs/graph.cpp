#include "mesh/runs/graph.hpp"

#include <algorithm>

namespace meshledger::mesh {
namespace {

RunStatus status_after(GraphEnding reason, std::uint32_t completed, std::uint32_t size) {
  switch (reason) {
    case GraphEnding::cancelled:
      return RunStatus::cancelled;
    case GraphEnding::deadline_exceeded:
      return RunStatus::timed_out;
    case GraphEnding::failed_fast:
      return RunStatus::failed;
    case GraphEnding::quorum_reached:
      return RunStatus::completed;
    case GraphEnding::all_tasks_settled:
    case GraphEnding::budget_exhausted:
      break;
  }
  if (completed == size) return RunStatus::completed;
  return completed > 0 ? RunStatus::partial : RunStatus::failed;
}

FleetStatus fleet_status_for(RunStatus status) {
  if (is_active(status)) return FleetStatus::running;
  return status == RunStatus::completed ? FleetStatus::complete : FleetStatus::failed;
}

std::vector<Fact<TaskMoved>> claimable_where(const Present& present, const auto& is_wanted) {
  auto offers = present.all(keys::claimable_tasks());
  std::erase_if(offers, [&](const TaskMoved& offer) {
    return !is_wanted(offer.run) ||
           present.known(keys::task(offer.task)).executor != Executor::local;
  });
  return offers;
}

/// The retry that opened a goal's graph again after this end. Nothing else moves its tasks then.
std::optional<Fact<TaskMoved>> reopening_after(const History& history,
                                               const Fact<GraphEnded>& end) {
  return history.first(keys::moves(end.graph), end.position);
}

}  // namespace

Headcount headcount_of(const History& history, const GraphId& graph) {
  const auto last = history.last(keys::moves(graph));
  return last ? last->headcount : Headcount{};
}

std::uint32_t size_of(const History& history, const GraphId& graph) {
  const auto opened = history.last(keys::graph(graph));
  if (opened && opened->size) return *opened->size;
  const auto last = history.last(keys::tasks(graph));
  return last ? last->ordinal + 1 : 0;
}

std::vector<Task> tasks_of(const History& history, const GraphId& graph, Reading reading) {
  std::vector<Task> tasks;
  for (auto& terms : history.all(keys::tasks(graph), reading))
    tasks.push_back(Task::of(history, std::move(terms), reading));
  return tasks;
}

std::vector<Task> tasks_of(const History& history, const Key<GraphOpened>& graphs,
                           Reading reading) {
  std::vector<Task> tasks;
  for (const auto& opened : history.all(graphs))
    std::ranges::move(tasks_of(history, opened.graph, reading), std::back_inserter(tasks));
  return tasks;
}

std::optional<Fact<GraphEnded>> end_of(const History& history, const GraphId& graph) {
  auto end = history.last(keys::graph_end(graph));
  return end && reopening_after(history, *end) ? std::nullopt : end;
}

std::optional<Fact<GraphStopped>> stop_of(const History& history, const GraphId& graph) {
  auto stop = history.last(keys::graph_stop(graph));
  const auto end = stop ? history.first(keys::graph_end(graph), stop->position) : std::nullopt;
  return end && reopening_after(history, *end) ? std::nullopt : stop;
}

std::optional<Time> deadline_of(const History& history, const RunId& run) {
  const auto deadline = history.known(keys::run(run)).deadline;
  const auto retry = deadline ? history.last(keys::renewed_deadlines(run)) : std::nullopt;
  return retry ? retry->deadline : deadline;
}

std::optional<GraphEnding> stop_due(const History& history, const GraphId& id, Time now) {
  if (stop_of(history, id) || end_of(history, id)) return std::nullopt;
  const auto graph = history.known(keys::graph(id));
  if (now >= deadline_of(history, graph.run).value_or(Time::max()))
    return GraphEnding::deadline_exceeded;
  if (graph.parent) {
    const auto worker = history.known(keys::moves(*graph.parent)).agent;
    if (!worker || !is_at_work(history, *worker)) return GraphEnding::cancelled;
  }
  if (graph.mode == FailureMode::collect_all) return std::nullopt;
  const auto headcount = headcount_of(history, id);
  if (graph.mode == FailureMode::fail_fast && headcount.failed > 0) return GraphEnding::failed_fast;
  if (graph.quorum && headcount.completed >= *graph.quorum) return GraphEnding::quorum_reached;
  return std::nullopt;
}

bool is_halted(const History& history, const GraphId& graph, Time now) {
  return stop_of(history, graph) || stop_due(history, graph, now);
}

std::optional<GraphId> open_graph_of(const History& history, const TaskId& parent) {
  const auto last = history.last(keys::graphs(parent));
  if (!last || end_of(history, last->graph)) return std::nullopt;
  return last->graph;
}

std::vector<Fact<TaskMoved>> claimable_tasks(const Present& present, const RunId& run) {
  return claimable_where(present, [&](const RunId& its_run) { return its_run == run; });
}

std::vector<Fact<TaskMoved>> claimable_tasks(const Present& present,
                                             const std::optional<Repository>& repository) {
  return claimable_where(present, [&](const RunId& run) {
    return present.known(keys::fleet(run)).repository == repository;
  });
}

Outcome<Run> Run::load(const History& history, const RunId& id) {
  if (history.has(keys::run(id))) return known(history, id);
  return refuse(Refusal::unknown_run,
                "there is no run {}; use the id that orchestration_start or goal_mesh returned",
                id);
}

Run Run::known(const History& history, const RunId& id, Reading reading) {
  const auto first = history.first(keys::graphs(id));
  return {.terms = history.known(keys::run(id), reading),
          .graph = first ? first->graph : GraphId{},
          .status = history.known(keys::run_moves(id)).status};
}

std::optional<Run> Run::latest_of(const Present& present, std::string_view session) {
  std::optional<Run> latest;
  for (const auto& active : present.all(keys::active_runs(session))) {
    auto run = known(present, active.run);
    if (!latest || run.terms.position > latest->terms.position) latest = std::move(run);
  }
  return latest;
}

RunStatus Run::implied_status(const History& history) const {
  const auto headcount = headcount_of(history, graph);
  const auto size = size_of(history, graph);
  if (const auto end = end_of(history, graph))
    return status_after(end->reason, headcount.completed, size);
  if (terms.goal) return RunStatus::running;
  if (size == 0) return status;
  if (headcount.failed > 0) return RunStatus::failed;
  if (headcount.running > 0) return RunStatus::running;
  return headcount.ended < size ? RunStatus::waiting : RunStatus::completed;
}

std::vector<Body> Run::move(RunStatus to) const {
  std::vector<Body> events;
  if (to == status) return events;
  events.emplace_back(
      RunMoved{.run = id(),
               .status = to,
               .session = terms.goal ? std::nullopt : std::optional{terms.session}});
  if (fleet_status_for(to) != fleet_status_for(status))
    events.emplace_back(FleetStatusChanged{.fleet = id(), .status = fleet_status_for(to)});
  return events;
}

bool Run::is_at_rest(const History& history) const {
  if (status == RunStatus::failed) return headcount_of(history, graph).engaged == 0;
  return !is_active(status);
}

}  // namespace meshledger::mesh
