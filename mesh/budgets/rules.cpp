#include "mesh/budgets/rules.hpp"

#include "mesh/attempts/rules.hpp"
#include "mesh/core/event_indexer.hpp"
#include "mesh/replay/redecide.hpp"
#include "mesh/runs/keys.hpp"

namespace meshledger::mesh {
namespace {

std::optional<Refusal> check_may_set(const RuleContext& context, const Account& account) {
  const auto& actor = context.caller.actor;
  if (actor != (account.kind == AccountKind::day ? Actor::system() : Actor::the_operator()))
    return refuse(Refusal::not_allowed, "no agent may change a budget; ask a person to");
  if (account.kind == AccountKind::fleet && !context.history.has(keys::fleet(FleetId{account.id})))
    return refuse(Refusal::unknown_fleet, "there is no fleet {}", account.id);
  if (account.kind == AccountKind::task && !context.history.has(keys::task(TaskId{account.id})))
    return refuse(Refusal::unknown_task, "there is no task {}", account.id);
  return std::nullopt;
}

}  // namespace

Decision decide(const RuleContext& context, const SetBudget& command) {
  const auto& [account, budget] = command.setting;
  if (auto refusal = check_may_set(context, account)) return *refusal;
  return budget == budget_of(context.history, account) ? nothing() : emit(command.setting);
}

Decision decide(const RuleContext& context, const Charge& command) {
  const auto& history = context.history;
  if (auto refusal = check_report_on(context, command.attempt, command.agent)) return *refusal;
  const auto last = history.last(keys::charges(command.attempt));
  const auto before = last ? last->models : std::vector<ModelUsage>{};
  if (!is_running(history, command.attempt) || command.models == before) return nothing();

  UsageCharged charge{.attempt = command.attempt, .agent = command.agent, .models = command.models};
  for (const auto& account : accounts_of(history, history.known(keys::attempt(command.attempt)))) {
    charge.balances.push_back(
        adjusted(balance_of(history, account, context.now), before, command.models));
  }
  return emit(std::move(charge));
}

IndexChanges EventIndexer::operator()(const BudgetSet& event) const {
  return {.added = {keys::budgets(), keys::budget_changes(event.account)}};
}

IndexChanges EventIndexer::operator()(const UsageCharged& event) const {
  IndexChanges changes{.added = {keys::charges(event.attempt)}};
  for (const auto& balance : event.balances)
    changes.added.push_back(keys::charges(balance.account));
  return changes;
}

Decision Redecider::operator()(const BudgetSet& event) const {
  return decide(context, SetBudget{event});
}

Decision Redecider::operator()(const UsageCharged& event) const {
  return decide(context,
                Charge{.attempt = event.attempt, .agent = event.agent, .models = event.models});
}

}  // namespace meshledger::mesh
