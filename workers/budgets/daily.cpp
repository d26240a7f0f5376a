#include "workers/budgets/daily.hpp"

#include "mesh/budgets/rules.hpp"
#include "mesh/core/requests.hpp"
#include "workers/repositories/repository_names.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::workers {
namespace {

std::optional<Budget> daily_budget_in(const Path& directory, const Environment& environment) {
  try {
    const auto target = find_target(directory, environment);
    if (!target) return std::nullopt;
    return target->project ? target->project->daily_budget : Budget{};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace

void copy_daily_budget(eventlog::Log& log, const Path& directory, const Environment& environment) {
  const auto repository = repository_of(log, directory);
  const auto budget = repository ? daily_budget_in(directory, environment) : std::nullopt;
  if (!repository || !budget) return;
  const auto account = Account::of(*repository);
  if (budget != mesh::budget_of(mesh::History{log.read()}, account))
    mesh::record(log, mesh::SetBudget{{.account = account, .budget = *budget}});
}

}  // namespace meshledger::workers
