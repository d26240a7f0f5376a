#pragma once

#include <optional>

#include "eventlog/log.hpp"
#include "mesh/core/present.hpp"
#include "schema/codec/handover.hpp"
#include "workers/dispatch/attempt_folder.hpp"

/// A supervisor learns from the log that its attempt is cancelled, parked or given more time. After
/// an upgrade it can no longer read the log, so the new release's dispatchers relay that in a file.
namespace meshledger::workers {

/// `task` is the one that the attempt works on, if it is of a run.
AttemptControls controls_in(const mesh::History& history, const AttemptId& attempt,
                            const FleetId& fleet, const std::optional<TaskId>& task);

/// From now on dispatchers relay the attempt's controls, and one stays until the attempt has ended.
void request_controls(const AttemptFolder& folder);

/// Whether that was requested for any attempt that is running.
bool has_controls_to_relay(const Path& ledger, const mesh::Present& present);

/// Does nothing unless it was requested.
void relay_controls(const eventlog::Log& log, const AttemptStarted& attempt,
                    const AttemptFolder& folder);

/// Nothing until a dispatcher has relayed them.
std::optional<AttemptControls> relayed_controls(const AttemptFolder& folder);

}  // namespace meshledger::workers
