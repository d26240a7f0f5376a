#pragma once

#include "eventlog/log.hpp"
#include "inspect/attribution/attributor.hpp"

namespace meshledger::mcp {

/// The checkout around `directory`. Throws std::invalid_argument if there is none.
inspect::AttributedCheckout attributed_checkout(const eventlog::Log& log, const Path& directory,
                                                const Environment& environment);

}  // namespace meshledger::mcp
