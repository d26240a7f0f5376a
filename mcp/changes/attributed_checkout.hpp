#pragma once

#include "eventlog/log.hpp"
#include "inspect/costs/destinations.hpp"

namespace meshledger::mcp {

/// The checkout around `directory`. Throws std::invalid_argument if there is none.
inspect::AttributedCheckout attributed_checkout(const eventlog::Log& log, const Path& directory,
                                                const Environment& environment);

/// Looks in the current directory, and then where this machine last saw the repository. `log` must
/// outlive it.
inspect::LandedHistoryFinder landed_history_finder(const eventlog::Log& log,
                                                   const Environment& environment);

}  // namespace meshledger::mcp
