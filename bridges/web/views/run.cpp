#include <algorithm>

#include "bridges/web/views/views.hpp"
#include "bridges/web/views/work.hpp"
#include "inspect/views/runs/provider_wait.hpp"
#include "inspect/views/runs/setbacks.hpp"
#include "inspect/views/runs/status.hpp"
#include "inspect/views/runs/task_work.hpp"
#include "inspect/views/runs/tree.hpp"
#include "mesh/attempts/holds.hpp"
#include "mesh/budgets/standing.hpp"
#include "mesh/runs/scheduler/briefs.hpp"
#include "platform/formats/gist.hpp"
#include "platform/formats/json/json.hpp"
#include "projections/queries/landings.hpp"
#include "schema/limits.hpp"
#include "schema/usage.hpp"

namespace meshledger::web {
namespace {

namespace keys = mesh::keys;

/// Within a command the log is in no state that the rules could read.
Position end_of_command(const eventlog::Snapshot& log, Position member) {
  while (!log.event(member, Reading::typed_fields).ends_command) member = member.next();
  return member.next();
}

/// The events after which the run looks different. Tasks that came together are one step.
std::vector<Position> steps_of(const eventlog::Snapshot& log, const RunId& run) {
  auto steps = log.positions(keys::run_moves(run));
  const auto opening = steps.at(0);
  for (const auto& opened : mesh::History{log}.all(keys::graphs(run))) {
    const auto added = log.positions(keys::tasks(opened.graph));
    for (const auto position : added) {
      if (!std::ranges::binary_search(added, position.next())) steps.push_back(position);
    }
    std::ranges::copy(log.positions(keys::moves(opened.graph)), std::back_inserter(steps));
  }
  const auto opened = end_of_command(log, opening);
  std::erase_if(steps, [&](Position step) { return step != opening && step < opened; });
  std::ranges::sort(steps);
  return steps;
}

std::string news_of(const mesh::History& history, const Event& step) {
  if (const auto* move = std::get_if<TaskMoved>(&step.body))
    return inspect::news_of(history, mesh::Task::known(history, move->task, Reading::with_text));
  if (const auto* move = std::get_if<RunMoved>(&step.body))
    return fmt::format("the run is {}", name_of(move->status));
  return "tasks were added";
}

std::string_view description_of(const mesh::Task& task) {
  const auto& description = task.terms.brief.description;
  return description ? description->content() : "";
}

JsonObject node_of(const mesh::History& history, const mesh::Task& task,
                   const std::optional<TaskId>& parent) {
  const auto report = mesh::result_of(history, task);
  auto remark = inspect::provider_wait(mesh::end_of_wait(history, task));
  if (report) remark = report->summary.content();
  if (!remark) remark = inspect::trouble_of(history, task, limits::preview_characters);
  return object_of({{"id", task.id()},
                    {"name", preview_of(mesh::title_of(task))},
                    {"description", preview_of(description_of(task))},
                    {"parent_id", parent},
                    {"depends_on", task.terms.dependencies},
                    {"phase", inspect::shown_phase_of(task)},
                    {"since", task.state.time},
                    {"attempts", task.state.attempts},
                    {"reported_status", report ? std::optional{report->status} : std::nullopt},
                    {"work", inspect::work_in_brief(history, task)},
                    {"remark", preview_of(remark.value_or(""))}});
}

/// A parent comes before what it has nested.
JsonObject nodes_of(const eventlog::Snapshot& log, const mesh::History& history, const RunId& run) {
  JsonArray nodes;
  std::size_t count = 0;
  for (const auto& opened : history.all(keys::graphs(run))) {
    for (const auto position : log.positions(keys::tasks(opened.graph))) {
      if (position >= history.end() || ++count > limits::drawn_tasks) continue;
      const auto id = std::get<TaskAdded>(log.event(position, Reading::typed_fields).body).task;
      const auto task = mesh::Task::known(history, id, Reading::with_text);
      nodes.emplace_back(node_of(history, task, opened.parent));
    }
  }
  return object_of({{"tasks", std::move(nodes)}, {"task_count", count}});
}

JsonArray json_of_setbacks(const mesh::History& history, const mesh::Task& task) {
  JsonArray list;
  for (const auto& [attempt, kind, error] : inspect::setbacks_of(history, task))
    list.emplace_back(object_of({{"attempt", attempt}, {"failure_kind", kind}, {"error", error}}));
  return list;
}

/// Nothing if the run has no such task yet.
std::optional<JsonObject> details_of(const mesh::History& history, const RunQuery& question) {
  if (!question.task) return std::nullopt;
  const auto task = mesh::Task::load(history, *question.task, Reading::with_text);
  if (!task || task->terms.run != question.run) return std::nullopt;
  auto details = inspect::details_of(history, *task);
  const auto approval = history.last_that(keys::moves(task->id()), [](const TaskMoved& move) {
    return move.to == TaskPhase::approving;
  });
  std::vector<AgentId> workers;
  for (const auto& move : history.all(keys::moves(task->id()))) {
    if (move.to == TaskPhase::starting && move.agent && move.agent != task->state.agent)
      workers.push_back(*move.agent);
  }
  const auto error = mesh::error_of(history, *task);
  return object_of({{"phase", inspect::shown_phase_of(*task)},
                    {"description", description_of(*task)},
                    {"error", error ? std::optional{without_colours(*error)} : std::nullopt},
                    {"setbacks", json_of_setbacks(history, *task)},
                    {"council_id", approval ? approval->message : std::nullopt},
                    {"earlier_workers", workers}},
                   std::move(details));
}

/// Winds back what a header shows of the run's fleet: its end, its workers and their spending.
void wind_back(projections::FleetOverview& fleet, const mesh::History& history,
               const mesh::Run& run) {
  const auto workers = history.all(keys::members(fleet.id));
  fleet.status = name_of(run.status);
  const auto change = history.last(keys::fleet_status(fleet.id));
  fleet.completed_at =
      change && change->status != FleetStatus::running ? std::optional{change->time} : std::nullopt;
  fleet.agents = std::ssize(workers);
  fleet.tokens.reset();
  CostSum cost;
  for (const auto& worker : workers) {
    for (const auto& start : history.all(keys::starts(worker.agent))) {
      if (const auto usage = total_of(mesh::usage_of(history, start.attempt))) {
        fleet.tokens = fleet.tokens.value_or(0) + static_cast<std::int64_t>(usage->tokens());
        cost.add(usage->cost);
      }
      if (mesh::is_unreported(history, start.attempt)) cost.is_partial = true;
    }
  }
  fleet.known_cost = cost.known;
  fleet.has_unknown_cost = cost.is_partial;
}

JsonArray contents_of(const std::vector<Text>& texts) {
  JsonArray contents;
  for (const auto& text : texts) contents.emplace_back(text.content());
  return contents;
}

}  // namespace

View run_view(const Sources& sources, const RunQuery& question) {
  auto fleet = sources.store.ask(projections::fleet_overview, question.run);
  const auto landings =
      sources.store.ask(projections::landings_in, question.run, limits::listed_in_view);
  const auto log = sources.log.read();
  if (!mesh::History{log}.has(keys::run(question.run)))
    return refuse(Refusal::not_found, "there is no run {}", question.run);
  const auto steps = steps_of(log, question.run);
  const auto step = std::min(question.step.value_or(SIZE_MAX), steps.size() - 1);

  // The present is only the longest history, so live and replayed views cannot differ.
  const bool is_last = step + 1 == steps.size();
  const mesh::History history{log, is_last ? log.end() : end_of_command(log, steps[step])};
  const auto run = mesh::Run::known(history, question.run, Reading::with_text);
  const auto goal = run.terms.goal.value_or(Goal{});
  const auto event = log.event(steps[step], Reading::typed_fields);
  if (fleet && !is_last) wind_back(*fleet, history, run);
  return object_of({{"fleet", fleet ? Json(json_of(*fleet)) : Json()},
                    {"run", inspect::status_of(history, run)},
                    {"success_criteria", contents_of(goal.success_criteria)},
                    {"constraints", contents_of(goal.constraints)},
                    {"steps", steps.size()},
                    {"step", step},
                    {"position", event.position.index},
                    {"time", event.happened_at()},
                    {"news", news_of(history, event)},
                    {"landings", json_of_landings(history, landings)},
                    {"task", details_of(history, question)}},
                   nodes_of(log, history, question.run));
}

}  // namespace meshledger::web
