#pragma once

#include "mesh/landing/landing.hpp"
#include "platform/os/environment.hpp"
#include "workers/dispatch/dispatcher.hpp"

/// A landing that is to reach the remote does what `meshledger sync` does, by itself.
namespace meshledger::landing {

/// Publishes the evidence of the landing's repository. If that fails, returns a line for the user.
std::string publish_evidence(const eventlog::Log& log, const Environment& environment,
                             const LandingQueued& terms);

/// Casts the ballots that reviewers push for waiting landings, for as long as any waits. Returns at
/// once if another process is doing so.
void fetch_awaited_ballots(eventlog::Log& log, const workers::Dispatcher& dispatcher,
                           const Warn& warn);

}  // namespace meshledger::landing
