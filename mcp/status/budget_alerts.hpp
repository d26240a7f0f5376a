#pragma once

#include "mcp/status/alerts.hpp"

namespace meshledger::mcp {

/// Of the budgets that running workers draw on, those that are nearly spent.
std::vector<Alert> low_budgets(const mesh::Present& present, const mesh::Scope& scope, Time now);

/// Replaces the failures that a budget has caused with one alert for each fleet and budget.
void gather_budget_stops(std::vector<Alert>& failures, const mesh::History& history, Time now);

}  // namespace meshledger::mcp
