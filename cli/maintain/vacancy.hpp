#pragma once

#include "eventlog/draft.hpp"

/// A ledger that is filled from elsewhere must have no history of its own.
namespace meshledger::cli {

/// Throws Denial if there is a ledger with events, or a replica. `deed` is as in "import into".
void require_unused(const Path& ledger, std::string_view deed);

/// Puts the draft in the place of such an unused ledger, or of none. Throws Denial.
void install(const eventlog::Draft& draft, const Path& ledger, std::string_view deed);

}  // namespace meshledger::cli
