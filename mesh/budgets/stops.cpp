#include "mesh/budgets/stops.hpp"

#include <ranges>

#include "mesh/landing/landing.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/graph.hpp"

namespace meshledger::mesh {
namespace {

const Tag<TaskMoved> budget_stops_tag{'b', 'g'};

bool is_budget_stop(const std::optional<Fact<AttemptEnded>>& ending) {
  return ending && ending->stopped_reason == StoppedReason::budget_exhausted;
}

}  // namespace

Key<TaskMoved> keys::budget_stops(const GraphId& graph) {
  return {budget_stops_tag, {graph.str()}};
}

std::optional<Fact<AttemptEnded>> last_budget_stop_of(const History& history,
                                                      const AgentId& agent) {
  const auto tries = history.all(keys::tries(agent));
  for (const auto& attempt : tries | std::views::reverse) {
    if (auto ending = history.last(keys::ending(attempt.attempt)); is_budget_stop(ending))
      return ending;
  }
  return std::nullopt;
}

bool is_stopped_by_budget(const History& history, const AgentId& agent) {
  return is_budget_stop(last_ending_of(history, agent)) && !check_unsettled(history, agent);
}

std::optional<AgentId> stopped_worker_of(const History& history, const Task& task) {
  if (task.state.attempts == 0) return std::nullopt;
  const auto start = history.last_that(
      keys::moves(task.id()), [](const TaskMoved& move) { return is_in_attempt(move.to); });
  const auto worker = start ? start->agent : std::nullopt;
  return worker && is_stopped_by_budget(history, *worker) ? worker : std::nullopt;
}

bool has_budget_stop(const History& history, const GraphId& graph) {
  const auto still_stands = [&](const Fact<TaskMoved>& move) {
    return history.known(keys::moves(move.task)).position == move.position;
  };
  return history.last_that(keys::budget_stops(graph), still_stands).has_value();
}

std::optional<GraphId> interrupted_graph_of(const History& history, const Task& parent) {
  const auto graph = history.last(keys::graphs(parent.id()));
  const auto& worker = parent.state.agent;
  if (!graph || !worker) return std::nullopt;
  const auto stop = last_budget_stop_of(history, *worker);
  const auto end = end_of(history, graph->graph);
  const bool was_cut_short = stop && end &&
                             graph->position > history.known(keys::agent(*worker)).position &&
                             end->position < history.known(keys::tries(*worker)).position;
  return was_cut_short ? std::optional{graph->graph} : std::nullopt;
}

}  // namespace meshledger::mesh
