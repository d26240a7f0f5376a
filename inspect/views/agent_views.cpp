#include "inspect/views/agent_views.hpp"

#include <cmath>

#include "inspect/meshfleet/rows.hpp"
#include "inspect/views/runs/provider_wait.hpp"
#include "inspect/views/test_views.hpp"
#include "mesh/fleets/fleet.hpp"
#include "platform/formats/json/json.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "schema/usage.hpp"

namespace meshledger::inspect {
namespace {

using projections::AgentDetail;
using projections::AttemptRow;

std::optional<JsonArray> unless_empty(JsonArray list) {
  return list.empty() ? std::nullopt : std::optional{std::move(list)};
}

std::optional<JsonArray> list_in(const std::string& column) {
  return unless_empty(items_in(json_in_column(column)));
}

/// Over all of an agent's tries. Nothing if no host reported any.
std::optional<double> total(const AgentDetail& agent,
                            std::optional<std::int64_t> AttemptRow::* figure) {
  std::optional<double> sum;
  for (const auto& attempt : agent.tries) {
    if (const auto& part = attempt.*figure) sum = sum.value_or(0) + static_cast<double>(*part);
  }
  return sum;
}

std::optional<JsonObject> usage_of(const AgentDetail& agent) {
  const auto input = total(agent, &AttemptRow::input_tokens);
  const auto output = total(agent, &AttemptRow::output_tokens);
  if (!input || !output) return std::nullopt;
  const auto cost = std::ranges::any_of(agent.tries, &AttemptRow::has_unknown_cost)
                        ? std::nullopt
                        : total(agent, &AttemptRow::cost);
  return object_of(
      {{"input_tokens", std::llround(*input)},
       {"output_tokens", std::llround(*output)},
       {"cost_usd", cost ? std::optional{*cost / millionths_per_dollar} : std::nullopt}});
}

std::optional<JsonObject> worktree_of(const AgentDetail& agent) {
  const auto& tree = agent.worktree;
  if (!tree && !agent.worktree_path) return std::nullopt;
  if (!tree) return object_of({{"path", agent.worktree_path}});
  return object_of({{"path", tree->path},
                    {"branch", tree->branch},
                    {"base", tree->base},
                    {"commit", tree->commit},
                    {"uncommitted", tree->has_uncommitted_changes},
                    {"changed_files", agent.changed_files},
                    {"changed_count", tree->changed_count}});
}

std::optional<JsonObject> landing_of(const AgentDetail& agent) {
  if (!agent.landing) return std::nullopt;
  const auto& [id, target, stage, commit] = *agent.landing;
  return object_of({{"id", id}, {"target", target}, {"stage", stage}, {"commit", commit}});
}

/// Adds how its work has fared since it first called it done. A summary has only the start of each
/// reviewer's findings.
JsonObject with_fate_of_work(const AgentDetail& agent, Verbosity verbosity, JsonObject json) {
  const auto revisions = agent.revisions();
  json = object_of({{"failure", agent.failure()},
                    {"revisions", revisions > 0 ? std::optional{revisions} : std::nullopt},
                    {"landing", landing_of(agent)},
                    {"discarded", agent.is_discarded ? std::optional{true} : std::nullopt}},
                   std::move(json));
  return with_assessment(agent.assessment, std::move(json),
                         verbosity == Verbosity::full ? SIZE_MAX : limits::status_characters);
}

/// Adds what its last attempt showed, apart from free text.
JsonObject with_evidence(const AgentDetail& agent, JsonObject json) {
  json = object_of({{"result_contract", agent.result_contract},
                    {"stopped_reason", agent.stopped_reason},
                    {"reported_status", agent.reported},
                    {"waiting", provider_wait(agent.held_until)},
                    {"waiting_until", agent.held_until},
                    {"stuck_on", agent.stuck_on}},
                   std::move(json));
  if (const auto& imported = agent.imported) {
    return object_of({{"runtime_model", imported->runtime_model},
                      {"result_artifacts", list_in(imported->artifacts)}},
                     std::move(json));
  }
  if (agent.tries.empty()) return json;
  const auto& last = agent.tries.back();
  JsonArray artifacts;
  for (const auto& [path, sha256] : agent.artifacts)
    artifacts.emplace_back(object_of({{"path", path}, {"sha256", sha256}}));
  return object_of(
      {{"runtime_model", last.runtime_model},
       {"usage", usage_of(agent)},
       {"artifacts", unless_empty(std::move(artifacts))},
       {"worktree", worktree_of(agent)},
       {"host", agent.other_host},
       {"output_file", agent.output_file},
       {"output_bytes", last.output_bytes},
       {"output_sha256", last.output_sha256},
       {"output_truncated", last.is_output_cut == true ? last.is_output_cut : std::nullopt}},
      std::move(json));
}

JsonObject with_text(const AgentDetail& agent, JsonObject json) {
  auto diagnostics =
      agent.imported ? items_in(json_in_column(agent.imported->diagnostics)) : JsonArray();
  for (const auto& [code, message] : agent.diagnostics) {
    diagnostics.emplace_back(
        object_of({{"severity", "warning"}, {"code", code}, {"message", message.value_or("")}}));
  }
  return object_of({{"summary", agent.tries.empty() ? std::nullopt : agent.tries.back().summary},
                    {"output", agent.output},
                    {"error", agent.error},
                    {"diagnostics", unless_empty(std::move(diagnostics))}},
                   std::move(json));
}

JsonObject with_tries(const AgentDetail& agent, JsonObject json) {
  if (const auto& imported = agent.imported) {
    return object_of({{"spawn_attempt", imported->spawn_attempt},
                      {"retry_count", imported->retry_count},
                      {"runtime_attempts", list_in(imported->runtimes)},
                      {"runtime_agent", imported->runtime_agent}},
                     std::move(json));
  }
  if (agent.tries.empty()) return json;
  const auto& last = agent.tries.back();
  std::vector<std::string> runtimes;
  for (const auto& attempt : agent.tries) {
    if (runtimes.empty() || runtimes.back() != attempt.runtime) runtimes.push_back(attempt.runtime);
  }
  return object_of({{"cwd", last.directory},
                    {"spawn_attempt", last.number},
                    {"retry_count",
                     std::int64_t{last.number} - 1 - static_cast<std::int64_t>(agent.revisions())},
                    {"runtime_attempts", runtimes},
                    {"runtime_agent", last.runtime_agent},
                    {"session_id", last.session},
                    {"last_output_at", last.last_output_at}},
                   std::move(json));
}

/// It failed, but only after it had declared its task done and left something to show, and not
/// because that was found wanting.
bool is_degraded(const AgentDetail& agent) {
  return agent.status == AgentStatus::failed && agent.result_contract == ResultContract::ok &&
         agent.stopped_reason != StoppedReason::cancelled &&
         agent.stopped_reason != StoppedReason::budget_exhausted && !agent.failure() &&
         (!is_blank(agent.output.value_or("")) || !agent.artifacts.empty());
}

bool is_lost(const AgentDetail& agent) {
  return !mesh::is_live(agent.status) && agent.status != AgentStatus::complete &&
         !is_degraded(agent) && !agent.has_given_up();
}

std::string_view meaning_of_loss(const AgentDetail& agent) {
  if (agent.status == AgentStatus::interrupted)
    return "Its supervisor was lost before it reported.";
  if (agent.stopped_reason == StoppedReason::cancelled) return "It was cancelled.";
  if (agent.stopped_reason == StoppedReason::budget_exhausted)
    return "Its budget ran out. Its work is kept, and a person can resume it.";
  if (agent.stopped_reason) return "It ran out of time.";
  if (agent.failure() == FailureKind::tests_failed) return "Its work did not pass the tests.";
  if (agent.failure() == FailureKind::review_declined) return "A reviewer declined its work.";
  if (agent.failure()) return "Its work could not be reviewed.";
  return "It failed, so its task is not done.";
}

std::optional<std::string> warning_of(std::ptrdiff_t lost, std::ptrdiff_t blocked,
                                      std::size_t total) {
  if (lost == 0 && blocked == 0) return std::nullopt;
  auto warning = lost > 0 ? fmt::format("{} of {} agents delivered nothing. ", lost, total) : "";
  if (blocked > 0)
    warning +=
        fmt::format("{} of {} agents could not or would not go on, and said why.", blocked, total);
  return trimmed(warning);
}

}  // namespace

JsonObject json_of(const AgentDetail& agent, Verbosity verbosity) {
  auto json = object_of({{"id", agent.id},
                         {"fleet_id", agent.fleet},
                         {"role", agent.role},
                         {"status", agent.status},
                         {"parent_id", agent.parent},
                         {"runtime", agent.runtime},
                         {"agent_file", agent.agent_file},
                         {"requested_model", agent.requested_model},
                         {"access", agent.access},
                         {"pid", agent.pid},
                         {"started_at", agent.started_at},
                         {"completed_at", agent.completed_at}});
  if (const auto& joined = agent.joined) {
    json = object_of({{"kind", ActorKind::joined},
                      {"name", joined->name},
                      {"last_active_at", joined->last_active_at},
                      {"public_key", joined->public_key}},
                     std::move(json));
  }
  if (agent.expects_artifact) set_member(json, "expects_artifact", true);
  json = with_evidence(agent, with_tries(agent, std::move(json)));
  json = with_fate_of_work(agent, verbosity, std::move(json));
  if (verbosity == Verbosity::full) {
    set_member(json, "prompt", agent.prompt.value_or(""));
    json = with_text(agent, std::move(json));
  }
  if (agent.imported) set_member(json, "assurance", name_of(Assurance::imported));
  return json;
}

JsonObject results_of(const FleetId& fleet, const std::vector<AgentDetail>& workers,
                      std::span<const AgentDetail> shown) {
  JsonArray results;
  JsonArray lost_agents;
  JsonArray degraded;
  JsonArray blocked_agents;
  for (const auto& agent : shown) {
    const auto who =
        object_of({{"agent_id", agent.id}, {"role", agent.role}, {"status", agent.status}});
    results.emplace_back(
        with_fate_of_work(agent, Verbosity::full, with_evidence(agent, with_text(agent, who))));
    if (is_degraded(agent)) {
      degraded.emplace_back(
          object_of({{"result_contract", agent.result_contract}, {"error", agent.error}}, who));
    } else if (agent.has_given_up()) {
      blocked_agents.emplace_back(object_of({{"result_contract", agent.result_contract}}, who));
    } else if (is_lost(agent)) {
      lost_agents.emplace_back(object_of({{"meaning", meaning_of_loss(agent)}}, who));
    }
  }
  const auto lost = std::ranges::count_if(workers, is_lost);
  const auto blocked = std::ranges::count_if(workers, &AgentDetail::has_given_up);
  const auto running = std::ranges::count_if(workers, mesh::is_live, &AgentDetail::status);
  return object_of({{"fleet_id", fleet},
                    {"total", workers.size()},
                    {"delivered", std::ssize(workers) - running - lost - blocked},
                    {"lost", lost},
                    {"blocked", blocked > 0 ? std::optional{blocked} : std::nullopt},
                    {"still_running", running},
                    {"lost_agents", std::move(lost_agents)},
                    {"blocked_agents", unless_empty(std::move(blocked_agents))},
                    {"degraded_agents", std::move(degraded)},
                    {"warning", warning_of(lost, blocked, workers.size())},
                    {"results", std::move(results)}});
}

}  // namespace meshledger::inspect
