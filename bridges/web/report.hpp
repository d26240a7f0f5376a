#pragma once

#include <optional>
#include <string>

#include "bridges/web/views/views.hpp"

namespace meshledger::web {

/// One HTML file for someone who has no ledger, of one fleet or of the newest. It has the
/// verifier's verdict on the whole ledger, but a report of one fleet has no text from another.
Outcome<std::string> report_of(const Sources& sources, const std::optional<FleetId>& only,
                               const Progress& progress);

}  // namespace meshledger::web
