#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mesh/budgets/accounts.hpp"

/// How much of a budget is spent. Each charge holds its accounts' balances, so finding out costs
/// the same however much was spent before.
namespace meshledger::mesh {

namespace keys {
/// Every event that gives a budget. A ledger without any has nothing to check.
Key<Body> budgets();
Key<BudgetSet> budget_changes(const Account& account);
Key<UsageCharged> charges(const Account& account);
Key<UsageCharged> charges(const AttemptId& attempt);
}  // namespace keys

struct Standing {
  enum class Level : std::uint8_t { ample, low, exhausted };

  Budget budget;
  Balance spent;
  bool is_of_run = false;

  const Account& account() const { return spent.account; }
  /// Of the figure that is nearer to its limit, rounded down.
  std::uint64_t percent() const;
  Level level() const;
  bool is_exhausted() const { return level() == Level::exhausted; }
  /// As in "the budget of run 1a2b3c4d".
  std::string name() const;
  /// As in "$4.10 of $5.00".
  std::string figures() const;
};

using Standings = std::vector<Standing>;

Budget budget_of(const History& history, const Account& account);
Balance balance_of(const History& history, const Account& account, Time now);
/// `balance` after an attempt's usage has gone from `before` to `after`.
Balance adjusted(Balance balance, const std::vector<ModelUsage>& before,
                 const std::vector<ModelUsage>& after);

Standing standing_of(const History& history, const Account& account, Time now);
/// For those of the accounts that have a budget.
Standings standings_of(const History& history, const Accounts& accounts, Time now);
/// The same for the accounts of a fleet, a worker, an attempt or a task.
Standings standings_over(const History& history, const auto& work, Time now) {
  if (!history.has(keys::budgets())) return {};
  return standings_of(history, accounts_of(history, work), now);
}
std::optional<Standing> first_exhausted(const Standings& standings);
/// What is left of each figure, by the budget that has the least.
Budget left_of(const Standings& standings);

/// The budgets that the charge at `position` took to a higher level.
Standings crossings_at(const History& history, Position position);

/// What the attempt has used, by its last charge or else by its ending.
std::vector<ModelUsage> usage_of(const History& history, const AttemptId& attempt);
/// Whether its host was launched, and ended without telling of any usage. That is not the same as
/// having used nothing, so a sum with such an attempt is incomplete.
bool is_unreported(const History& history, const AttemptId& attempt);

/// What to type after `meshledger` to raise the budget. Nothing for a day's.
std::optional<std::string> resume_command(const Standing& standing);
/// As in "80% of the budget of run 1a2b3c4d is spent ($4.10 of $5.00)".
std::string describe(const Standing& standing);
/// Begins with `budget_exhausted`, and says which budget it is and how to go on.
std::string describe_exhaustion(const Standing& standing);

}  // namespace meshledger::mesh
