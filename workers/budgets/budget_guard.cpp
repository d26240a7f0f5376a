#include "workers/budgets/budget_guard.hpp"

#include "mesh/budgets/rules.hpp"
#include "mesh/core/requests.hpp"
#include "schema/errors.hpp"
#include "workers/budgets/admission.hpp"

namespace meshledger::workers {

mesh::Standings BudgetGuard::standings() {
  try {
    const auto snapshot = log_.read();
    const mesh::History history{snapshot};
    recorded_ = mesh::standings_over(history, AttemptQueued{assignment_.attempt}, log_.now());
    charged_ = mesh::usage_of(history, assignment_.attempt.attempt);
  } catch (const NewerLedger&) {
    next_charge_at_ = Instant::max();  // From now on it goes by its own use alone.
  }
  auto standings = recorded_;
  for (auto& standing : standings) standing.spent = mesh::adjusted(standing.spent, charged_, used_);
  return standings;
}

std::optional<Stop> BudgetGuard::exhaustion() {
  const auto spent = mesh::first_exhausted(standings());
  if (!spent) return std::nullopt;
  return Stop{.reason = StoppedReason::budget_exhausted,
              .message = mesh::describe_exhaustion(*spent)};
}

Budget BudgetGuard::left() { return mesh::left_of(standings()); }

const settings::PriceTable& BudgetGuard::prices() {
  try {
    if (!prices_) prices_ = settings::PriceTable::load(environment_);
  } catch (const std::invalid_argument& fault) {
    warn_(fault.what());
    prices_.emplace();
  }
  return *prices_;
}

void BudgetGuard::require_price(const Runtime& runtime, const LaunchContext& launch,
                                const HostQuery& query) {
  if (!launch.budget_left.cost || runtime.unpriced_model == nullptr ||
      prices().price_of(launch.agent.model.value_or("")))
    return;
  if (const auto model = runtime.unpriced_model(launch, query);
      model && !prices().price_of(*model)) {
    throw std::runtime_error{"the worker was not started, and its budget cannot be enforced, as " +
                             explain_missing_price(*model, environment_)};
  }
}

void BudgetGuard::count(const LaunchContext& launch, WorkerOutput& worker_output) {
  const auto own_model =
      worker_output.models.empty() ? launch.agent.model.value_or("") : worker_output.models.back();
  UsageByModel by_name;
  for (const auto& [model, usage] : worker_output.meter.used()) {
    auto& sum = by_name[model.empty() ? own_model : model];
    sum = sum + usage;
  }
  used_.clear();
  for (const auto& [model, usage] : by_name)
    used_.push_back({.model = model, .usage = prices().priced(model, usage)});

  if (!launch.budget_left.has_limit() || worker_output.breach) return;
  if (used_.empty() && worker_output.tool_calls >= limits::unmetered_tool_calls) {
    worker_output.breach =
        fmt::format("cannot be held to its budget, as it has reported no usage in {} tool calls",
                    worker_output.tool_calls);
  }
  for (const auto& [model, usage] : used_) {
    if (launch.budget_left.cost && !usage.cost && !worker_output.has_finished)
      worker_output.breach =
          "cannot be held to its budget, as " + explain_missing_price(model, environment_);
  }
}

void BudgetGuard::charge_when_due() {
  if (Instant::clock::now() >= next_charge_at_) charge();
}

/// A worker is not ended over a charge that cannot be recorded. The next one holds it too.
void BudgetGuard::charge() {
  if (used_ == charged_) return;
  try {
    mesh::record(log_, mesh::Charge{.attempt = assignment_.attempt.attempt,
                                    .agent = assignment_.agent.agent,
                                    .models = used_});
    standings();
    next_charge_at_ = Instant::clock::now() + limits::charge_interval;
  } catch (const NewerLedger&) {
    next_charge_at_ = Instant::max();
  } catch (const std::system_error& failure) {
    warn_(failure.what());
    next_charge_at_ = Instant::clock::now() + limits::exit_grace;
  }
}

}  // namespace meshledger::workers
