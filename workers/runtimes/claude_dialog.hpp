#pragma once

#include "workers/runtimes/runtime.hpp"

/// Claude Code's stream gives the cost only at the end. But with `--input-format stream-json` it
/// answers the control request `get_usage` at any time, which is how it is held to a budget.
namespace meshledger::workers::claude {

/// From a `modelUsage` object and the cost of all of it.
UsageByModel totals_in(const Json& models, const Json& dollars);

std::unique_ptr<Dialog> open_dialog(const std::string& prompt);

}  // namespace meshledger::workers::claude
