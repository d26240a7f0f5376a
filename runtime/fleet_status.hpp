#pragma once

#include "projections/queries.hpp"
#include "projections/store.hpp"

namespace meshledger::runtime {

/// A fleet as the tables have it, and with what only its attempts' files can tell: when a running
/// worker last produced output, which is too frequent to be an event.
projections::FleetDetail observe_fleet(projections::Store& store, const eventlog::Log& log,
                                       const FleetId& fleet);

}  // namespace meshledger::runtime
