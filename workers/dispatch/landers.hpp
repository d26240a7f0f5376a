#pragma once

#include "eventlog/log.hpp"
#include "mesh/landing/landing.hpp"
#include "platform/os/environment.hpp"
#include "platform/os/reporting.hpp"

/// A lander is a detached process that works through one queue of landings. It holds that queue's
/// file lock as its descriptor 3, so a queue that has work and a free lock needs a new one.
namespace meshledger::workers {

inline Path queue_locks_in(const Path& ledger) { return ledger / "queues"; }

/// That of whoever asked for the landing, for the tests, the commit's signature, the push and any
/// workers. It may hold secrets, so it lies there only until the landing has ended.
Path environment_file_of(const Path& ledger, const LandingId& landing);

Environment environment_of(const Path& ledger, const LandingId& landing);

/// This machine's landings that are to reach the remote, and that wait for people who may vote from
/// a clone. After `longest_ballot_wait`, only `meshledger sync` looks for a landing's ballots.
std::vector<mesh::Landing> landings_awaiting_pushed_ballots(const eventlog::Log& log);
inline constexpr std::chrono::days longest_ballot_wait{7};
/// One detached process fetches the ballots for all of those, and holds this lock.
std::optional<FileLock> take_ballot_fetchers_lock(const Path& ledger);

/// Starts a lander for each of this machine's queues that needs one, and the ballot fetcher if that
/// is needed. Deletes the files of landings that have ended.
void start_landers(const eventlog::Log& log, const Path& program, const Warn& warn);

/// Whether any landing that this machine is to carry out has yet to end.
bool has_live_landings(const eventlog::Log& log);

}  // namespace meshledger::workers
