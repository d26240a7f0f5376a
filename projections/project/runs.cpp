
#include "mesh/runs/phases.hpp"
#include "platform/formats/json/json.hpp"
#include "projections/project/projector.hpp"

namespace meshledger::projections {
namespace {

std::string texts_column(const std::vector<Text>& texts) {
  JsonArray items;
  for (const auto& text : texts) items.emplace_back(text.content());
  return to_verbatim_text(std::move(items));
}

std::string evidence_column(const std::vector<Evidence>& evidence) {
  JsonArray items;
  for (const auto& [claim, reference] : evidence) {
    auto item = object_of({{"claim", claim.content()}});
    if (reference) set_member(item, "reference", reference->content());
    items.emplace_back(std::move(item));
  }
  return to_verbatim_text(std::move(items));
}

// Each of these writes the text of the event at `position` into the row that it made or changed.

void write_text(sqlite::Database& database, const RunOpened& event, Position position) {
  if (!event.goal) {
    database.run("UPDATE runs SET title = ? WHERE position = ?", event.title, position);
    return;
  }
  database.run(
      "UPDATE runs SET title = ?, success_criteria = ?, constraints = ? WHERE position = ?",
      event.goal->statement, texts_column(event.goal->success_criteria),
      texts_column(event.goal->constraints), position);
}

void write_text(sqlite::Database& database, const RunPatched& event, Position position) {
  database.run("UPDATE run_patches SET patch = ? WHERE position = ?", event.patch, position);
}

void write_text(sqlite::Database& database, const TaskAdded& event, Position position) {
  const auto& brief = event.brief;
  database.run(
      "UPDATE tasks SET name = ?, description = ?, objective = ?, acceptance_criteria = ?,"
      " expected_outputs = ?, context = ? WHERE position = ?",
      brief.name, brief.description, brief.objective, texts_column(brief.acceptance_criteria),
      texts_column(brief.expected_outputs), brief.context, position);
}

void write_text(sqlite::Database& database, const TaskMoved& event, Position position) {
  database.run("UPDATE tasks SET reason = ? WHERE id = ? AND last_move = ?", event.reason,
               event.task, position);
}

void write_text(sqlite::Database& database, const TaskReported& event, Position position) {
  database.run("UPDATE task_reports SET note = ? WHERE position = ?", event.note, position);
  if (!event.report) return;
  const auto& [status, summary, evidence, output, problems] = *event.report;
  database.run(
      "UPDATE task_reports SET summary = ?, evidence = ?, remaining_problems = ?, output = ?"
      " WHERE position = ?",
      summary, evidence_column(evidence),
      problems ? std::optional{texts_column(*problems)} : std::nullopt, output, position);
}

}  // namespace

void Projector::operator()(const RunOpened& event) const {
  database_.insert("runs", {{"position", position_},
                            {"id", event.run},
                            {"kind", event.goal ? "goal" : "orchestration"},
                            {"session_key", event.session},
                            {"parent_id", event.parent},
                            {"scene_id", event.scene},
                            {"permits", event.permits},
                            {"task_limit", event.task_limit},
                            {"deadline", event.deadline},
                            {"created_at", time_},
                            {"assurance", assurance_}});
  write_text(database_, event, position_);
}

void Projector::operator()(const RunMoved& event) const {
  database_.run("UPDATE runs SET status = ?, updated_at = ? WHERE id = ?", event.status, time_,
                event.run);
  database_.insert("timeline", {{"position", position_},
                                {"ts", time_},
                                {"kind", "run"},
                                {"fleet_id", event.run},
                                {"message_id", event.run},
                                {"action", event.status},
                                {"assurance", assurance_},
                                {"summary", fmt::format("run {}", name_of(event.status))}});
}

void Projector::operator()(const RunPatched& event) const {
  database_.insert("run_patches", {{"position", position_},
                                   {"run_id", event.run},
                                   {"version", event.version},
                                   {"timestamp", time_}});
  database_.run("UPDATE runs SET updated_at = ? WHERE id = ?", time_, event.run);
  write_text(database_, event, position_);
}

void Projector::operator()(const GraphOpened& event) const {
  database_.insert("graphs", {{"position", position_},
                              {"id", event.graph},
                              {"run_id", event.run},
                              {"parent_task_id", event.parent},
                              {"failure_mode", event.mode},
                              {"quorum", event.quorum}});
}

void Projector::operator()(const GraphStopped& /*event*/) const {}

void Projector::operator()(const GraphEnded& event) const {
  database_.run("UPDATE graphs SET terminal_reason = ?, ended_at = ? WHERE id = ?", event.reason,
                time_, event.graph);
}

void Projector::operator()(const TaskAdded& event) const {
  std::vector<std::string> dependencies;
  dependencies.reserve(event.dependencies.size());
  for (const auto& dependency : event.dependencies) dependencies.push_back(dependency.str());
  database_.insert("tasks", {{"position", position_},
                             {"id", event.task},
                             {"run_id", event.run},
                             {"graph_id", event.graph},
                             {"key", event.key},
                             {"role", event.role},
                             {"phase", "waiting"},
                             {"executor", event.executor},
                             {"assigned_to", event.assignee},
                             {"dependency_failure", event.dependency_failure},
                             {"max_attempts", event.max_attempts},
                             {"attempts", 0},
                             {"created_at", time_},
                             {"depends_on", list_column(dependencies)}});
  if (event.budget) set_budget(Account::of(event.task), *event.budget);
  database_.run("UPDATE runs SET updated_at = ? WHERE id = ?", time_, event.run);
  write_text(database_, event, position_);
}

void Projector::operator()(const TaskMoved& event) const {
  const bool has_ended = mesh::has_ended(event.to);
  if (event.to == TaskPhase::waiting) {
    database_.run("UPDATE graphs SET terminal_reason = NULL, ended_at = NULL WHERE id = ?",
                  event.graph);
    database_.run("UPDATE runs SET deadline = ifnull(?, deadline) WHERE id = ?", event.deadline,
                  event.run);
  }
  database_.run(
      "UPDATE tasks SET phase = ?1, attempts = ?2, agent_id = ?3, failure_kind = ?4,"
      " last_move = ?5, council_id = iif(?1 = 'approving', ?6, council_id),"
      " finished_at = iif(?7, ?9, NULL),"
      " started_at = iif(?7, started_at, iif(?8, ifnull(started_at, ?9), NULL)) WHERE id = ?10",
      event.to, event.attempts, event.agent, event.failure, position_, event.message, has_ended,
      mesh::is_in_attempt(event.to), time_, event.task);
  database_.run("UPDATE runs SET updated_at = ? WHERE id = ?", time_, event.run);
  write_text(database_, event, position_);
  database_.run(
      "INSERT OR IGNORE INTO timeline (position, ts, kind, fleet_id, message_id, agent_id,"
      " action, assurance, summary)"
      " SELECT ?1, ?2, 'task', run_id, id, agent_id, phase, ?3,"
      " 'task ' || ifnull(key, role) || ' ' || phase || ifnull(' (' || ifnull(failure_kind,"
      "  (SELECT nullif(reported_status, 'achieved') FROM task_reports WHERE task_id = ?4"
      "   AND phase = 'completed' ORDER BY position DESC LIMIT 1)) || ')', '')"
      " FROM tasks WHERE id = ?4",
      position_, time_, assurance_, event.task);
}

void Projector::operator()(const TaskReported& event) const {
  database_.insert(
      "task_reports",
      {{"position", position_},
       {"task_id", event.task},
       {"attempt", event.attempt},
       {"agent_id", event.agent},
       {"timestamp", time_},
       {"assurance", assurance_},
       {"reported_status", event.report ? std::optional{event.report->status} : std::nullopt},
       {"failure_kind", event.failure}});
  write_text(database_, event, position_);
}

void Projector::operator()(const DelegationMoved& event) const {
  database_.insert("delegations",
                   {{"task_id", event.task},
                    {"attempt", event.attempt},
                    {"stage", event.stage},
                    {"updated_at", time_},
                    {"origin", event.origin},
                    {"remote_task_id", event.remote_task}},
                   sqlite::OnConflict::replace);
}

void TextEraser::operator()(const RunOpened& event) const { write_text(database, event, position); }

void TextEraser::operator()(const RunPatched& event) const {
  write_text(database, event, position);
}

void TextEraser::operator()(const TaskAdded& event) const { write_text(database, event, position); }

void TextEraser::operator()(const TaskMoved& event) const { write_text(database, event, position); }

void TextEraser::operator()(const TaskReported& event) const {
  write_text(database, event, position);
}

}  // namespace meshledger::projections
