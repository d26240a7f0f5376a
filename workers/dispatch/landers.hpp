#pragma once

#include "eventlog/log.hpp"
#include "platform/os/reporting.hpp"

/// A lander is a detached process that works through one queue of landings. It holds that queue's
/// file lock as its descriptor 3, so a queue that has work and a free lock needs a new one.
namespace meshledger::workers {

inline Path queue_locks_in(const Path& ledger) { return ledger / "queues"; }

/// That of whoever asked for the landing, for the tests, the commit's signature, the push and any
/// workers. It may hold secrets, so it lies there only until the landing has ended.
Path environment_file_of(const Path& ledger, const LandingId& landing);

/// Starts a lander for each of this machine's queues that needs one, and deletes the files of
/// landings that have ended.
void start_landers(const eventlog::Log& log, const Path& program, const Warn& warn);

/// Whether any landing that this machine is to carry out has yet to end.
bool has_live_landings(const eventlog::Log& log);

}  // namespace meshledger::workers
