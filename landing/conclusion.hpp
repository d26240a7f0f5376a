#pragma once

#include <string>

#include "eventlog/log.hpp"
#include "mesh/landing/landing.hpp"
#include "platform/os/environment.hpp"

/// The end of a landing, whether its lander brings that about or the merge of its pull request.
namespace meshledger::landing {

/// The ref that keeps a waiting landing's commit from git's garbage collection.
std::string holding_ref_of(const LandingId& landing);

/// Removes the worktrees and branches of the authors. Returns a line for each that stays.
std::string clean_up_after(const eventlog::Log& log, const Environment& environment,
                           const mesh::Landing& landing);

/// Records the last move of a landing that has no lander, and lets go of its commit. Returns false,
/// and does nothing, if the landing has moved since it was read.
bool end_landing(eventlog::Log& log, const Environment& environment, const mesh::Landing& landing,
                 const LandingMoved& ending);

}  // namespace meshledger::landing
