#pragma once

#include "workers/dispatch/dispatcher.hpp"

/// On one machine, whoever frees queued work starts it. In a cluster a write on one host may free,
/// or cancel, what another has queued. And nobody at all writes when a provider's hold ends. So
/// while a replica has work that has yet to start, or any ledger has work that is held, a small
/// detached process follows the log and acts as its dispatcher. It also stays while supervisors of
/// an earlier release run, to relay their controls and have their outcomes recorded.
namespace meshledger::workers {

/// Whether the log has such work.
bool needs_background_dispatcher(const eventlog::Log& log);

/// Starts one, unless there is one.
void start_background_dispatcher(const eventlog::Log& log, const Path& program, const Warn& warn);

/// Returns once the cluster answers and no work is left, or at once if there is a background
/// dispatcher already.
void run_background_dispatcher(const eventlog::Log& log, const Dispatcher& dispatcher);

inline Path background_dispatcher_lock_in(const Path& ledger) { return ledger / "steward.lock"; }

}  // namespace meshledger::workers
