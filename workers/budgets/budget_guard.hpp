#pragma once

#include <optional>
#include <vector>

#include "mesh/budgets/standing.hpp"
#include "platform/os/reporting.hpp"
#include "settings/prices.hpp"
#include "workers/supervision/watch.hpp"

namespace meshledger::workers {

/// Charges what one attempt uses to its accounts, and says when a budget that it draws on is
/// exhausted. Other attempts' charges reach it through the log.
class BudgetGuard {
 public:
  /// All must outlive it.
  BudgetGuard(eventlog::Log& log, const Assignment& assignment, const Environment& environment,
              const Warn& warn)
      : log_{log}, assignment_{assignment}, environment_{environment}, warn_{warn} {}

  /// Counts what is not charged yet too, so it holds even while the log cannot be written.
  std::optional<Stop> exhaustion();
  Budget left();

  /// Throws, saying what to do, if the host has no price for its model and the table has none.
  void require_price(const Runtime& runtime, const LaunchContext& launch, const HostQuery& query);

  /// Takes in what the host has used. If that is not what the budgets count, it is a breach.
  void count(const LaunchContext& launch, WorkerOutput& worker_output);
  /// Records the count if it has changed, unless the last charge was only a moment ago.
  void charge_when_due();
  void charge();
  std::optional<Usage> total() const { return total_of(used_); }

 private:
  const settings::PriceTable& prices();
  mesh::Standings standings();

  eventlog::Log& log_;
  const Assignment& assignment_;
  const Environment& environment_;
  const Warn& warn_;
  std::optional<settings::PriceTable> prices_;
  /// As the log had them when it could last be read.
  mesh::Standings recorded_;
  std::vector<ModelUsage> used_;
  std::vector<ModelUsage> charged_;
  Instant next_charge_at_;
};

}  // namespace meshledger::workers
