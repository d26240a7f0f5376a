#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "schema/events/fleets.hpp"

// The events of budgets as values. budgets.fbs documents their fields.
namespace meshledger {

struct Account {
  AccountKind kind{};
  std::string id;

  static Account of(const FleetId& fleet) {
    return {.kind = AccountKind::fleet, .id = fleet.str()};
  }
  static Account of(const TaskId& task) { return {.kind = AccountKind::task, .id = task.str()}; }
  static Account of(const Repository& repository) {
    return {.kind = AccountKind::day, .id = repository.str()};
  }

  auto operator<=>(const Account&) const = default;
};

struct BudgetSet {
  Account account;
  Budget budget;
  bool operator==(const BudgetSet&) const = default;
};

struct ModelUsage {
  std::string model;
  Usage usage;
  bool operator==(const ModelUsage&) const = default;
};

struct Balance {
  Account account;
  std::uint64_t cost = 0;
  std::uint64_t tokens = 0;
  bool operator==(const Balance&) const = default;
};

struct UsageCharged {
  AttemptId attempt;
  AgentId agent;
  std::vector<ModelUsage> models;
  std::vector<Balance> balances{};
  bool operator==(const UsageCharged&) const = default;
};

}  // namespace meshledger
