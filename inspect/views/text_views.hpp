#pragma once

#include <string>
#include <vector>

#include "projections/queries/queries.hpp"
#include "projections/queries/timeline.hpp"

/// What commands show to people. All of it is safe to print, whatever agents wrote.
namespace meshledger::inspect {

/// A registered agent by its role and short id, and any other by its name, which is marked if it
/// was a machine's `at` that time. Not yet printable.
std::string label_of(sqlite::Database& database, const AgentId& agent, Time at = Time::max());
/// With such labels and short ids. Not yet printable either.
std::string readable_summary(sqlite::Database& database, const projections::TimelineRow& row);

std::string text_of(const std::vector<projections::FleetSummary>& fleets);
std::string text_of(const projections::FleetRow& fleet,
                    const std::vector<projections::AgentDetail>& agents, Time now);
std::string text_of(const projections::Metrics& metrics);

/// Rows of one millisecond appear in the order in which they happened.
std::string timeline_text(sqlite::Database& database, const projections::TimelineWindow& window);

}  // namespace meshledger::inspect
