#pragma once

#include "cli/setup/diagnostics.hpp"
#include "eventlog/log.hpp"

namespace meshledger::cli::diagnostics {

/// Whether any program of this user could sign with a person's SSH key: one that the ledger has
/// enrolled or pinned, or that this repository's policy lists. `log` is null if there is no ledger.
Finding check_ssh_keys(const Settings& settings, const eventlog::Log* log, Programs programs);

}  // namespace meshledger::cli::diagnostics
