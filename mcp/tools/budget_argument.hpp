#pragma once

#include "mcp/executor/tool.hpp"

namespace meshledger::mcp {

Property budget_argument(std::string_view description);
std::optional<Budget> budget_in(const Arguments& args);
/// The argument's value for that budget. Nothing if it has no limit.
std::optional<JsonObject> as_argument(const Budget& budget);

/// Adds `budget` to a fleet's or a run's status, if it has one of its own.
JsonObject with_budget(const eventlog::Log& log, const Account& account, JsonObject status);

}  // namespace meshledger::mcp
