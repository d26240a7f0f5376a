#pragma once

#include <vector>

#include "cli/command_line.hpp"
#include "schema/events/budget.hpp"

namespace meshledger::cli {

/// `--budget` and `--token-budget`.
std::vector<Parameter> budget_parameters();

/// It has no limit if neither is given. Throws for a value that is no budget.
Budget budget_in(const CliArguments& args);

/// Puts those that are given into the `budget` among a tool's arguments.
JsonObject with_budget_options(const CliArguments& args, JsonObject arguments);

}  // namespace meshledger::cli
