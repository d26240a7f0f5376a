#pragma once

#include <vector>

#include "eventlog/log.hpp"
#include "mesh/landing/landing.hpp"
#include "platform/os/reporting.hpp"

/// What has become of the pull requests that landings wait for.
namespace meshledger::landing {

/// Records the landing as landed if the remote's target has its change, whether by a merge, a
/// squash or a rebase. Returns whether it did. Throws if the remote cannot be reached.
bool record_if_merged(eventlog::Log& log, const Environment& environment,
                      const mesh::Landing& landing);

/// The same for each open pull request of the repository on this machine. About those that the
/// target lacks it asks the forge, and ends the ones that were closed, or merged with other
/// content. Returns the landings that have ended. One that cannot be looked into is left waiting.
std::vector<LandingId> record_merges(eventlog::Log& log, const Repository& repository,
                                     const Environment& environment, const Warn& warn);

}  // namespace meshledger::landing
