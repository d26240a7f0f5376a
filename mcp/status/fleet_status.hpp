#pragma once

#include "projections/queries/queries.hpp"
#include "projections/queries/summaries.hpp"
#include "projections/store/store.hpp"

namespace meshledger::mcp {

/// A fleet as the tables have it, and with what only its attempts' files can tell: when a running
/// worker last produced output, which is too frequent to be an event.
projections::FleetDetail observe_fleet(projections::Store& store, const eventlog::Log& log,
                                       const FleetId& fleet);

/// The same for its workers alone, which come from the log and never from the tables.
std::vector<projections::AgentDetail> observe_workers(const eventlog::Log& log,
                                                      const FleetId& fleet, Reading prompts);

/// The same for an agent in brief: when it last produced output, and whether it has stalled.
projections::AgentSummary observe_agent(const eventlog::Log& log, projections::AgentSummary agent);

}  // namespace meshledger::mcp
