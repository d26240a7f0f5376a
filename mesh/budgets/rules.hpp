#pragma once

#include "mesh/budgets/standing.hpp"
#include "mesh/core/identity.hpp"

namespace meshledger::mesh {

struct SetBudget {
  BudgetSet setting;
};

struct Charge {
  AttemptId attempt;
  AgentId agent;
  /// All that the attempt has used so far.
  std::vector<ModelUsage> models;
};

/// Only the operator changes the budget of a fleet or a task. That of a day is the program's copy
/// of what the project's file says.
Decision decide(const RuleContext& context, const SetBudget& command);

/// Adds to each of the attempt's accounts what it has used since its last charge.
Decision decide(const RuleContext& context, const Charge& command);

}  // namespace meshledger::mesh
