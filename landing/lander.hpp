#pragma once

#include "eventlog/log.hpp"
#include "platform/os/reporting.hpp"

namespace meshledger::landing {

/// Takes each due landing in the queue of `member` as far as it can go, oldest first, and returns
/// when all that are left wait for something. A landing that waits or is refused holds up no other.
/// `queue_lock` is that queue's lock, which this lets go of at the end. `program` is meshledger.
void work_through_queue(eventlog::Log& log, const LandingQueued& member, Descriptor queue_lock,
                        const Path& program, const Warn& warn);

}  // namespace meshledger::landing
