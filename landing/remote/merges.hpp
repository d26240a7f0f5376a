#pragma once

#include <vector>

#include "eventlog/log.hpp"
#include "mesh/landing/landing.hpp"
#include "platform/git/refs.hpp"
#include "platform/os/reporting.hpp"

/// What has become of the pull requests that landings wait for.
namespace meshledger::landing {

/// Records the landing as landed if the remote's target has its change, whether by a merge, a
/// squash or a rebase. Returns whether it did. Throws if the remote cannot be reached.
bool record_if_merged(eventlog::Log& log, const Environment& environment,
                      const mesh::Landing& landing);

/// The same for a landing that is `awaiting_merge`, where the target is at `tip`. If that lacks the
/// change, this asks the forge, and also ends a landing whose pull request was closed, or merged
/// with other content.
bool settle_pull_request(eventlog::Log& log, const Environment& environment,
                         const mesh::Landing& landing, const git::CommitId& tip);

/// Settles each open pull request of the repository on this machine, and returns the landings that
/// have ended. One that cannot be looked into is left waiting.
std::vector<LandingId> record_merges(eventlog::Log& log, const Repository& repository,
                                     const Environment& environment, const Warn& warn);

}  // namespace meshledger::landing
