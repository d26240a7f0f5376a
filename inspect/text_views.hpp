#pragma once

#include <string>
#include <vector>

#include "inspect/verify/report.hpp"
#include "projections/queries.hpp"
#include "projections/timeline.hpp"

/// What commands show to people. All of it is safe to print, whatever agents wrote. Ids are
/// shortened to their last 8 characters, because UUIDv7s of the same minute begin alike.
namespace meshledger::inspect {

std::string text_of(const std::vector<projections::FleetSummary>& fleets);
std::string text_of(const projections::FleetRow& fleet,
                    const std::vector<projections::AgentDetail>& agents, Time now);
std::string text_of(const Report& report);

/// Rows of one millisecond appear in the order in which they happened.
std::string timeline_text(sqlite::Database& database, const projections::TimelineWindow& window);

}  // namespace meshledger::inspect
