#pragma once

#include <optional>
#include <span>
#include <string>

#include "mesh/core/identity.hpp"
#include "workers/worker_settings.hpp"

/// What keeps work from being started under a budget. These are no rules of the log, since they
/// depend on the operator's settings and on which process asks.
namespace meshledger::workers {

/// Refuses a runtime whose host would not tell what the limits count.
std::optional<Refusal> check_enforceable(const Budget& limits, const Runtime& runtime,
                                         const std::optional<std::string>& model,
                                         const Environment& environment);

/// Why a dollar budget cannot be kept on this model, and what to add to the price table.
std::string explain_missing_price(const std::string& model, const Environment& environment);

/// Refuses a process that runs under a worker with a budget, and does not call as that worker.
/// What it started would draw on no budget.
std::optional<Refusal> check_not_evading(const mesh::RuleContext& context, const Path& ledger);

/// Refuses a decision that starts work which evades a budget, draws on one that is exhausted, or
/// could not be held to one.
std::optional<Refusal> check_admissible(const mesh::RuleContext& context,
                                        std::span<const Body> decision, const Path& ledger,
                                        const WorkerSettings& worker_settings);

}  // namespace meshledger::workers
