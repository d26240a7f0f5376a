#include "mesh/runs/delegations.hpp"

#include "mesh/core/requests.hpp"
#include "mesh/runs/rules.hpp"

namespace meshledger::mesh {
namespace {

bool may_follow(const DelegationMoved& last, const DelegationMoved& next) {
  using enum DelegationStage;
  if (is_final(last.stage) || next.run != last.run) return false;
  if (next.stage == sending) return last.stage == queued && next.origin && !next.remote_task;
  if (next.origin != last.origin) return false;
  if (next.stage == accepted) return last.stage == sending && next.remote_task;
  return is_final(next.stage) && next.remote_task == last.remote_task;
}

}  // namespace

Decision decide(const RuleContext& context, const MoveDelegation& command) {
  const auto& next = command.move;
  if (context.caller.actor != Actor::system())
    return refuse(Refusal::not_allowed, "only the ledger's own delegate moves a delegation");
  const auto last = context.history.last(keys::delegation(next.task, next.attempt));
  if (!last || !may_follow(*last, next)) {
    return refuse(Refusal::wrong_status, "attempt {} of task {} cannot become {}", next.attempt,
                  next.task, name_of(next.stage));
  }
  if (next.stage == DelegationStage::sending && !is_wanted(context, next))
    return refuse(Refusal::task_ended, "task {} no longer waits for a remote agent", next.task);
  return emit(next);
}

bool is_wanted(const RuleContext& context, const DelegationMoved& delegation) {
  const auto task = Task::known(context.history, delegation.task);
  return task.phase() == TaskPhase::waiting_result && task.state.attempts == delegation.attempt &&
         !task.is_overdue(context.history, context.now);
}

void relay(eventlog::Batch& batch, const DelegationMoved& delegation, TaskReported word) {
  const History history{batch};
  if (!is_wanted({.history = history, .caller = {}, .now = batch.now()}, delegation)) return;
  word.task = delegation.task;
  word.agent = Task::known(history, delegation.task).state.agent.value_or(AgentId{});
  record(batch, ReportTask{std::move(word)});
}

void conclude(eventlog::Log& log, DelegationMoved delegation, DelegationStage stage,
              const std::optional<TaskReported>& word) {
  delegation.stage = stage;
  log.transact([&](eventlog::Batch& batch) {
    if (word) relay(batch, delegation, *word);
    record(batch, MoveDelegation{delegation});
  });
}

TaskReported failure_of(FailureKind kind, std::string reason) {
  return {.task = {}, .agent = {}, .failure = kind, .note = Text::salted(std::move(reason))};
}

std::string host_of(const eventlog::Snapshot& log, const DelegationMoved& delegation) {
  const auto queued = History{log}.all(keys::delegation(delegation.task, delegation.attempt)).at(0);
  return Task::known(History{log, queued.position}, delegation.task).host();
}

std::optional<Fact<DelegationMoved>> delegation_of(const History& history, const Task& task) {
  return history.last(keys::delegation(task.id(), task.state.attempts));
}

}  // namespace meshledger::mesh
