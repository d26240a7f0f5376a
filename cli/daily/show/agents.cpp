// The sheets of agents, fleets, runs and tasks.

#include <fmt/ranges.h>

#include "cli/daily/show/sheets.hpp"
#include "cli/daily/show/steps.hpp"
#include "cli/daily/wording.hpp"
#include "landing/land_command.hpp"
#include "mesh/budgets/standing.hpp"
#include "mesh/budgets/stops.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/scheduler/briefs.hpp"
#include "platform/formats/gist.hpp"
#include "platform/formats/terminal.hpp"
#include "projections/queries/summaries.hpp"

namespace meshledger::cli {
namespace {

std::string time_in(const Style& style, const std::optional<Time>& time) {
  return time ? style.time(*time) : "";
}

std::string spending_of(const auto& summary) {
  return summary.tokens ? cost_in_words(summary.cost(), *summary.tokens) : "";
}

/// One member and another of each item, as in "unit passed, lint failed".
std::string verdicts_in(const Json& items, std::string_view who, std::string_view verdict) {
  std::vector<std::string> parts;
  for (const auto& item : items_in(items))
    parts.push_back(fmt::format("{} {}", short_form(text_at(item, who)), text_at(item, verdict)));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string change_in(const Json& worktree) {
  const auto files = integer_in(member_of(worktree, "changed_count"));
  if (files.value_or(0) == 0) return "";
  return fmt::format("{} on {}", counted(files.value_or(0), "file"), text_at(worktree, "branch"));
}

std::vector<std::string> commands_for(const mesh::History& history,
                                      const projections::AgentSummary& summary, const Json& agent) {
  const auto id = short_form(summary.id.str());
  if (summary.last_active_at)
    return summary.completed_at ? std::vector<std::string>{} : std::vector{"send " + id + " TEXT"};
  std::vector commands{"logs " + id};
  const bool is_live = mesh::is_live(summary.status);
  const auto& worktree = member_of(agent, "worktree");
  const bool has_changed = integer_in(member_of(worktree, "changed_count")) > 0;
  if (has_changed || (is_live && !worktree.is_null())) commands.push_back("diff " + id);
  if (member_at(agent, {"landing", "stage"}) == "landed" || member_of(agent, "discarded") == true)
    return commands;
  if (is_live) {
    commands.insert(commands.end(), {"send " + id + " TEXT", "cancel " + id});
  } else if (mesh::is_stopped_by_budget(history, summary.id)) {
    commands.push_back("resume " + id + " --budget N");
  } else if (summary.status != AgentStatus::complete || summary.shortfall) {
    commands.push_back("retry " + id);
  } else if (has_changed) {
    commands.insert(commands.end(),
                    {landing::land_command(history, summary.id), "revise " + id + " TEXT"});
  }
  return commands;
}

Json status_of_agent(Workspace& workspace, const projections::AgentSummary& summary) {
  auto fleet = workspace.call("fleet_status", object_of({{"fleet_id", summary.fleet}}));
  for (const auto& agent : items_in(fleet.at("agents"))) {
    if (text_at(agent, "id") == summary.id.str()) return agent;
  }
  return JsonObject{};
}

Row agent_row(const Style& style, const projections::AgentSummary& agent) {
  const auto start = agent.started_at;
  return {{short_form(agent.id.str()), Tone::faint},
          agent.name,
          state_span(agent.state()),
          start ? rough_duration(agent.completed_at.value_or(style.now()) - *start) : "",
          gist_of(agent.remark.value_or(""), style.width())};
}

Row task_row(const Json& task) {
  const auto remark = text_at(task, member_of(task, "error").is_null() ? "result" : "error");
  const auto reported = text_at(task, "reported_status");
  const bool falls_short = !reported.empty() && reported != name_of(ReportedStatus::achieved);
  return {id_span(task, "task_id"), text_at(task, "name"),
          state_span(falls_short ? reported : text_at(task, "phase")),
          gist_of(remark, limits::status_characters)};
}

}  // namespace

Sheet agent_sheet(Workspace& workspace, const Style& style, const AgentId& agent) {
  const auto summary = workspace.store().ask(projections::agent_summary, agent);
  if (!summary) throw DamagedLedger{"the tables lack that agent; run `meshledger verify`"};
  const auto json = status_of_agent(workspace, *summary);
  const auto last_output = integer_in(member_of(json, "last_output_at"));
  const auto& landing = member_of(json, "landing");
  Sheet sheet{
      .kind = "agent",
      .id = agent.str(),
      .name = summary->name,
      .state = std::string{summary->state()},
      .details = members_in(json),
      .facts = {{"Fleet", short_form(summary->fleet.str())},
                {"Runtime", text_at(json, "runtime")},
                {"Model", text_at(json, "runtime_model")},
                {"Started", time_in(style, summary->started_at)},
                {"Last output", last_output && !summary->completed_at
                                    ? style.time(from_milliseconds(*last_output))
                                    : ""},
                {"Last active", time_in(style, summary->last_active_at)},
                {"Ended", time_in(style, summary->completed_at)},
                {"Change", change_in(member_of(json, "worktree"))},
                {"Tests", verdicts_in(member_of(json, "tests"), "name", "status")},
                {"Reviews", verdicts_in(member_of(json, "reviews"), "reviewer", "verdict")},
                {"Landing",
                 landing.is_null()
                     ? ""
                     : fmt::format("{}, onto {}", state_span(text_at(landing, "stage")).text,
                                   text_at(landing, "target"))},
                {"Cost", spending_of(*summary)}},
      .quotations = {{"Request", text_at(json, "prompt")},
                     {"Result",
                      text_at(json, member_of(json, "summary").is_null() ? "output" : "summary")},
                     {"Error", text_at(json, "error")}},
      .commands = commands_for(mesh::History{workspace.log().read()}, *summary, json)};
  add_timeline(sheet, workspace, {.fleet = summary->fleet, .agent = agent});
  add_attempts(sheet, mesh::History{workspace.log().read()}, agent);
  return sheet;
}

Sheet fleet_sheet(Workspace& workspace, const Style& style, const FleetId& fleet) {
  const bool is_run = mesh::History{workspace.log().read()}.has(mesh::keys::run(fleet));
  auto details = is_run ? workspace.call("orchestration_status", object_of({{"run_id", fleet}}))
                        : workspace.call("fleet_status", object_of({{"fleet_id", fleet}}));
  const auto overview = workspace.store().ask(projections::fleet_overview, fleet);
  if (!overview) throw DamagedLedger{"the tables lack that fleet; run `meshledger verify`"};
  const auto agents = is_run
                          ? std::vector<projections::AgentSummary>{}
                          : workspace.store().ask(projections::agent_summaries, fleet, INT32_MAX);
  std::vector<Row> rows;
  for (const auto& task : items_in(member_of(details, "tasks"))) rows.push_back(task_row(task));
  for (const auto& agent : agents) rows.push_back(agent_row(style, agent));

  const auto standing =
      mesh::standing_of(mesh::History{workspace.log().read()}, Account::of(fleet), style.now());
  Sheet sheet{.kind = is_run ? "run" : "fleet",
              .id = fleet.str(),
              .name = overview->title,
              .state = overview->status.value_or(""),
              .details = std::move(details),
              .facts = {{"Started", time_in(style, overview->created_at)},
                        {"Ended", time_in(style, overview->completed_at)},
                        {"Cost", spending_of(*overview)},
                        {"Budget", standing.figures()}},
              .tables = {{is_run ? "Tasks" : "Agents", std::move(rows)}}};
  const auto id = short_form(fleet.str());
  if (overview->failed + overview->unachieved_tasks > 0) {
    const auto raise = standing.is_exhausted() ? mesh::resume_command(standing) : std::nullopt;
    sheet.commands.push_back(raise.value_or("retry " + id));
  }
  if (overview->status == "running")
    sheet.commands.push_back(overview->kind == "team" ? "send " + id + " TEXT" : "cancel " + id);
  add_timeline(sheet, workspace, {.fleet = fleet});
  const auto log = workspace.log().read();
  for (const auto& agent : agents) add_attempts(sheet, mesh::History{log}, agent.id);
  return sheet;
}

Sheet task_sheet(Workspace& workspace, const Style& style, const TaskId& task) {
  const auto run = mesh::History{workspace.log().read()}.known(mesh::keys::task(task)).run;
  const Json status =
      workspace.call("orchestration_status", object_of({{"run_id", run}, {"task_id", task}}));
  const auto& json = status.at("tasks").at(0);
  const auto log = workspace.log().read();
  const mesh::History history{log};
  const auto known = mesh::Task::known(history, task, Reading::with_text);
  std::vector<std::string> dependencies;
  dependencies.reserve(known.terms.dependencies.size());
  for (const auto& id : known.terms.dependencies)
    dependencies.push_back(mesh::title_of(mesh::Task::known(history, id, Reading::with_text)));
  const auto& worker = known.state.agent;

  Sheet sheet{
      .kind = "task",
      .id = task.str(),
      .name = text_at(json, "name"),
      .state = std::string{known.state.shortfall ? name_of(*known.state.shortfall)
                                                 : name_of(known.phase())},
      .details = members_in(json),
      .facts = {{"Run", fmt::format("{} ({})", cut(text_at(status, "title"), style.width() / 2),
                                    short_form(run.str()))},
                {"Needs", fmt::to_string(fmt::join(dependencies, ", "))},
                {"Agent", worker ? agent_in_words(history, *worker) : ""},
                {"Since", style.time(known.state.time)}},
      .quotations = {{"Objective", std::string{known.terms.brief.objective.content()}},
                     {"Result", text_at(json, "result")},
                     {"Error", text_at(json, "error")}}};
  sheet.add_step(known.terms, "added");
  for (const auto& move : history.all(mesh::keys::moves(task))) {
    sheet.add_step(move,
                   move.to == TaskPhase::waiting ? "retried" : state_span(name_of(move.to)).text);
    if (move.to == TaskPhase::starting && move.agent) add_attempts(sheet, history, *move.agent);
  }
  if (worker && history.has(mesh::keys::agent(*worker)))
    sheet.commands.push_back("logs " + short_form(worker->str()));
  if (known.may_be_retried()) sheet.commands.push_back("retry " + short_form(task.str()));
  if (!mesh::has_ended(known.phase())) sheet.commands.push_back("cancel " + short_form(task.str()));
  return sheet;
}

}  // namespace meshledger::cli
