#pragma once

#include <vector>

#include "cli/setup/diagnostics.hpp"
#include "eventlog/log.hpp"

namespace meshledger::cli::diagnostics {

/// For each host whose hooks `init` has put into this checkout, whether they have ever run. `log`
/// is null if there is no ledger yet.
std::vector<Finding> check_hooks(const eventlog::Log* log);

}  // namespace meshledger::cli::diagnostics
