#include "projections/queries/logged_workers.hpp"

#include "mesh/budgets/standing.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/keys.hpp"
#include "projections/project/projector.hpp"
#include "projections/queries/landings.hpp"
#include "schema/usage.hpp"

namespace meshledger::projections {
namespace {

std::optional<std::string> content_of(const std::optional<Text>& text) {
  return text ? std::optional{std::string{text->content()}} : std::nullopt;
}

void add_ending(const AttemptEnded& ending, AttemptRow& row) {
  row.status = ending.status;
  row.last_output_at = ending.last_output_at;
  row.runtime_model = ending.observed_model;
  row.runtime_agent = ending.observed_agent;
  row.summary = content_of(ending.summary);
  row.error = content_of(ending.error);
  row.failure = ending.failure;
  if (const auto& file = ending.output_file) {
    row.output_bytes = static_cast<std::int64_t>(file->bytes);
    row.output_sha256 = file->digest.hex();
    row.is_output_cut = file->is_answer_cut;
  }
}

/// For what an attempt's ending and an imported outcome have in common.
void add_outcome(const auto& outcome, AgentDetail& agent) {
  agent.result_contract = outcome.result_contract;
  agent.stopped_reason = outcome.stopped_reason;
  agent.error = content_of(outcome.error);
  agent.output = content_of(outcome.output);
}

void add_findings(const AttemptEnded& ending, AgentDetail& agent) {
  for (const auto& [path, digest] : ending.artifacts) {
    agent.artifacts.push_back(
        {.path = path, .sha256 = digest ? std::optional{digest->hex()} : std::nullopt});
  }
  for (const auto& [code, message] : ending.diagnostics)
    agent.diagnostics.push_back({.code = code, .message = std::string{message.content()}});
  if (const auto& tree = ending.worktree) {
    agent.worktree = WorktreeRow{.path = tree->path,
                                 .branch = tree->branch,
                                 .base = tree->base,
                                 .commit = tree->commit,
                                 .has_uncommitted_changes = tree->has_uncommitted_changes,
                                 .changed_count = static_cast<std::int64_t>(tree->changed_count)};
    agent.changed_files = tree->changed_files;
  }
}

std::optional<RevisionCause> revision_behind(const mesh::History& history,
                                             const mesh::Fact<AttemptQueued>& attempt) {
  if (attempt.number == 1) return std::nullopt;
  const auto revision = history.before(attempt.position).last(mesh::keys::revisions(attempt.agent));
  if (!revision || revision->position.next() != attempt.position) return std::nullopt;
  return revision->cause;
}

void add_attempt(const mesh::History& history, const mesh::Fact<AttemptQueued>& attempt,
                 bool is_last, AgentDetail& agent) {
  auto& row = agent.tries.emplace_back();
  row.id = attempt.attempt;
  row.number = attempt.number;
  row.runtime = attempt.runtime;
  row.directory = attempt.directory;
  row.revision = revision_behind(history, attempt);
  if (const auto start = history.last(mesh::keys::start(row.id))) {
    row.status = AgentStatus::running;
    if (!agent.started_at) agent.started_at = start->time;
  }
  if (const auto report = history.last(mesh::keys::session(row.id))) row.session = report->session;
  const auto ending = history.last(mesh::keys::ending(row.id), Reading::with_text);
  if (ending) add_ending(*ending, row);
  if (const auto usage =
          ending && ending->usage ? ending->usage : total_of(mesh::usage_of(history, row.id))) {
    row.input_tokens = static_cast<std::int64_t>(usage->input_tokens);
    row.output_tokens = static_cast<std::int64_t>(usage->output_tokens);
    if (usage->cost) row.cost = static_cast<std::int64_t>(*usage->cost);
  }
  row.is_unreported = mesh::is_unreported(history, row.id);
  if (!is_last) return;

  agent.runtime = attempt.runtime;
  if (const auto launch = history.last(mesh::keys::launch(row.id))) agent.pid = launch->pid;
  agent.status = attempt.number > 1 && !ending ? AgentStatus::running : row.status;
  if (!ending) return;
  agent.completed_at = ending->time;
  add_outcome(*ending, agent);
  add_findings(*ending, agent);
  agent.assessment = assessment_of(history, *ending);
}

void add_fate_of_work(const mesh::History& history, AgentDetail& agent) {
  agent.is_discarded = history.has(mesh::keys::discarding(agent.id));
  const auto landings = landings_with(history, agent.id, Reading::typed_fields);
  if (landings.empty()) return;
  const auto& [terms, state] = landings.back();
  agent.landing = {.id = terms.landing,
                   .target = terms.target,
                   .stage = state.stage,
                   .commit = state.stage == LandingStage::landed ? state.result : std::nullopt};
}

void add_import(const mesh::History& history, AgentDetail& agent) {
  const auto outcome = history.last(mesh::keys::imported_outcome(agent.id), Reading::with_text);
  if (!outcome) return;
  add_outcome(*outcome, agent);
  agent.status = mesh::status_of(history, agent.id);
  agent.pid = outcome->pid;
  agent.started_at = outcome->started_at;
  agent.completed_at = outcome->completed_at;
  agent.imported = ImportedAgentRow{.runtime_model = outcome->observed_model,
                                    .runtime_agent = outcome->observed_agent,
                                    .retry_count = outcome->retry_count,
                                    .spawn_attempt = outcome->spawn_attempt,
                                    .runtimes = list_column(outcome->runtimes),
                                    .artifacts = list_column(outcome->artifacts),
                                    .diagnostics = diagnostics_column(*outcome)};
  if (const auto loss = history.last(mesh::keys::loss(agent.id))) {
    agent.stopped_reason = StoppedReason::process_lost;
    agent.completed_at = loss->time;
  }
}

std::optional<ReportedStatus> status_reported_by(const mesh::History& history,
                                                 const AgentId& worker) {
  const auto task_move = history.last(mesh::keys::task_move(worker));
  const auto word = task_move
                        ? history.last(mesh::keys::reports(task_move->task, task_move->attempts))
                        : std::nullopt;
  return word && word->report ? std::optional{word->report->status} : std::nullopt;
}

AgentDetail logged_worker(const mesh::History& history, const mesh::Fact<AgentSpawned>& spawned) {
  AgentDetail agent;
  agent.id = spawned.agent;
  agent.fleet = spawned.fleet;
  agent.role = spawned.role;
  agent.parent = spawned.parent;
  agent.agent_file = spawned.agent_file;
  agent.requested_model = spawned.model;
  agent.expects_artifact = spawned.expects_artifact;
  agent.access = spawned.access;
  agent.prompt = spawned.prompt.content();
  agent.position = spawned.position.index;

  const auto tries = history.all(mesh::keys::tries(agent.id));
  for (const auto& attempt : tries) add_attempt(history, attempt, &attempt == &tries.back(), agent);
  if (tries.empty()) add_import(history, agent);
  if (spawned.isolation == Isolation::worktree) add_fate_of_work(history, agent);
  if (agent.status == AgentStatus::complete) agent.reported = status_reported_by(history, agent.id);
  return agent;
}

}  // namespace

std::vector<AgentDetail> logged_workers(const mesh::History& history, const FleetId& fleet,
                                        Reading prompts) {
  std::vector<AgentDetail> workers;
  for (const auto& spawned : history.all(mesh::keys::members(fleet), prompts))
    workers.push_back(logged_worker(history, spawned));
  return workers;
}

}  // namespace meshledger::projections
