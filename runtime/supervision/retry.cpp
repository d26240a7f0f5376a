#include "runtime/supervision/retry.hpp"

#include <algorithm>
#include <random>

#include "schema/limits.hpp"

namespace meshledger::runtime {
namespace {

/// Whether the worker sent, voted, spawned or otherwise acted in the ledger.
bool has_acted(const Assignment& assignment, const eventlog::Snapshot& log) {
  for (auto position = assignment.start.position; position < log.end();
       position = position.next()) {
    const auto event = log.event(position, Reading::typed_fields);
    if (event.actor.kind == ActorKind::worker && event.actor.id == assignment.agent.agent &&
        !std::holds_alternative<MessageSeen>(event.body))
      return true;
  }
  return false;
}

std::optional<std::string> failover_for(const AgentSpawned& agent, const Policy& policy,
                                        const mesh::History& history) {
  if (agent.model) return std::nullopt;
  const auto tries = history.all(mesh::keys::tries(agent.agent));
  for (const auto& id : policy.failover) {
    const auto runtime = policy.enabled_runtime(id);
    if (!runtime || std::ranges::count(tries, id, &AttemptQueued::runtime) > 0) continue;
    const auto& candidate = **runtime;
    if (agent.access == FileAccess::read && !candidate.enforces_access) continue;
    if (!policy.objection_to(candidate, agent) &&
        policy.environment.locate(candidate.command.front()))
      return id;
  }
  return std::nullopt;
}

/// Twice the base before the second attempt, and four times before the third, give or take a fifth.
Duration backoff_before(std::uint32_t number, Duration base) {
  std::random_device entropy;
  const auto jitter = std::uniform_real_distribution{0.8, 1.2}(entropy);
  return std::chrono::round<Duration>(base * (1U << (number - 1)) * jitter);
}

}  // namespace

std::optional<AttemptQueued> retry_after(const Verdict& verdict, const Assignment& assignment,
                                         const Policy& policy, const eventlog::Snapshot& log) {
  const auto& last = assignment.attempt;
  const auto& worktree = verdict.ending.worktree;
  if (!verdict.may_repeat || last.turn || last.number >= limits::attempts_per_task)
    return std::nullopt;
  // A run's task says how often its worker may fail. That leaves those that never got to work.
  if (assignment.task && verdict.fault != FailureKind::launch_failed &&
      verdict.refusal == ProviderRefusal::none)
    return std::nullopt;
  if ((worktree && worktree->changed_count > 0) || has_acted(assignment, log)) return std::nullopt;

  const auto elsewhere = verdict.refusal == ProviderRefusal::none
                             ? std::nullopt
                             : failover_for(assignment.agent, policy, mesh::History{log});
  if (!elsewhere && verdict.refusal == ProviderRefusal::for_good) return std::nullopt;

  auto next =
      policy.attempt_on(last.host, elsewhere.value_or(last.runtime), last.agent, last.directory);
  next.number = last.number + 1;
  next.requester = last.requester;
  if (!elsewhere) next.backoff = backoff_before(next.number, policy.retry_base);
  return next;
}

}  // namespace meshledger::runtime
