#include "workers/supervision/retry.hpp"

#include <algorithm>
#include <random>

#include "mesh/attempts/holds.hpp"
#include "mesh/attempts/rules.hpp"
#include "schema/limits.hpp"
#include "workers/supervision/revision.hpp"

namespace meshledger::workers {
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

bool has_changed_files(const Verdict& verdict, const Assignment& assignment) {
  const auto& work = verdict.ending.worktree;
  if (!work) return false;
  const auto& earlier = assignment.earlier_work;
  if (!assignment.goes_on() || !earlier) return work->changed_count > 0;
  return work->has_uncommitted_changes || work->commit != earlier->commit;
}

/// Whether running the task again would repeat nothing.
bool is_repeatable(const Verdict& verdict, const Assignment& assignment,
                   const eventlog::Snapshot& log) {
  return verdict.may_repeat && !assignment.attempt.turn &&
         !has_changed_files(verdict, assignment) && !has_acted(assignment, log);
}

std::optional<std::string> failover_for(const AgentSpawned& agent,
                                        const WorkerSettings& worker_settings,
                                        const mesh::History& history) {
  if (agent.model) return std::nullopt;
  const auto tries = history.all(mesh::keys::tries(agent.agent));
  for (const auto& id : worker_settings.failover) {
    const auto runtime = worker_settings.enabled_runtime(id);
    if (!runtime || std::ranges::count(tries, id, &AttemptQueued::runtime) > 0) continue;
    const auto& candidate = **runtime;
    if (agent.access == FileAccess::read && !candidate.enforces_access) continue;
    if (!worker_settings.check_allowed(candidate, agent) &&
        worker_settings.environment.locate(candidate.command.front()))
      return id;
  }
  return std::nullopt;
}

/// Twice the base before the second attempt, and four times before the third, give or take a fifth.
Duration backoff_before(std::uint32_t number, Duration base) {
  std::random_device entropy;
  const auto jitter = std::uniform_real_distribution{0.8, 1.2}(entropy);
  return std::chrono::round<Duration>(
      base * (1U << (std::min(number, limits::attempts_per_task) - 1)) * jitter);
}

/// A reset time that has passed, as by a clock that is ahead, is none.
Time end_of_hold(const Verdict& verdict, const Assignment& assignment, Duration base, Time now) {
  if (const auto& reset = verdict.reset_time;
      reset && *reset > now && *reset < now + limits::longest_provider_wait)
    return *reset;
  const auto tries = assignment.task ? assignment.task->state.attempts : assignment.attempt.number;
  return now + (base * (limits::first_provider_wait
                        << std::min(tries - 1, limits::provider_wait_doublings)));
}

}  // namespace

void hold_queue(Verdict& verdict, const Assignment& assignment,
                const WorkerSettings& worker_settings, const eventlog::Snapshot& log, Time now) {
  const mesh::History history{log};
  if (verdict.refusal != ProviderRefusal::usage_limit) return;
  if (mesh::has_attempts_left(history, verdict.ending) &&
      failover_for(assignment.agent, worker_settings, history))
    return;
  const auto& attempt = assignment.attempt;
  const auto present = mesh::hold_on(history, attempt.host, attempt.runtime, now);
  verdict.ending.usage_limit = UsageLimit{
      .host = attempt.host,
      .runtime = attempt.runtime,
      .until = std::max(end_of_hold(verdict, assignment, worker_settings.retry_base, now),
                        present.value_or(now))};
  if (is_repeatable(verdict, assignment, log)) verdict.fault = FailureKind::usage_limit;
}

std::optional<AttemptQueued> retry_after(const Verdict& verdict, const Assignment& assignment,
                                         const WorkerSettings& worker_settings,
                                         const eventlog::Snapshot& log) {
  const auto& last = assignment.attempt;
  const mesh::History history{log};
  if (verdict.revision ||
      (verdict.has_outdated_limit && mesh::has_attempts_left(history, verdict.ending)))
    return next_attempt_of(history, last.agent, worker_settings);
  const bool is_held = verdict.ending.usage_limit.has_value();
  if (!is_repeatable(verdict, assignment, log) || !mesh::has_attempts_left(history, verdict.ending))
    return std::nullopt;
  // A run's task waits for its provider without a worker, which would keep its permit.
  if (assignment.task && is_held) return std::nullopt;
  // A run's task says how often its worker may fail. That leaves those that never got to work.
  if (assignment.task && verdict.fault != FailureKind::launch_failed &&
      verdict.refusal == ProviderRefusal::none)
    return std::nullopt;

  const auto elsewhere = verdict.refusal == ProviderRefusal::none || is_held
                             ? std::nullopt
                             : failover_for(assignment.agent, worker_settings, history);
  if (!elsewhere && verdict.refusal == ProviderRefusal::for_good) return std::nullopt;

  auto next = worker_settings.attempt_on(last.host, elsewhere.value_or(last.runtime), last.agent,
                                         last.directory);
  next.number = last.number + 1;
  next.requester = last.requester;
  if (!elsewhere && !is_held)
    next.backoff = backoff_before(next.number, worker_settings.retry_base);
  return next;
}

}  // namespace meshledger::workers
