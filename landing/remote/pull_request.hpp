#pragma once

#include "eventlog/log.hpp"
#include "landing/remote/github.hpp"
#include "landing/remote/remote.hpp"
#include "mesh/landing/landing.hpp"

namespace meshledger::landing {

/// Throws GitHubError unless `gh` can list the pull requests into that target. Nobody should test
/// or vote before that is known.
void require_github(const Path& directory, const Environment& environment,
                    const std::string& target);

/// Pushes the landing's commit to a branch of meshledger's own, and opens or updates the pull
/// request from there. The branch is named after what is to land, so later commits of the same work
/// find the same pull request. Returns its address. All of this can be repeated.
/// The landing must be `moving`, and have been read with its text.
Outcome<std::string> publish_pull_request(const eventlog::Log& log, const Environment& environment,
                                          const mesh::Landing& landing);

/// Ends the earlier landings that wait for the pull request which `successor` has taken over.
void supersede_earlier_landings(eventlog::Log& log, const Environment& environment,
                                const LandingMoved& successor);

}  // namespace meshledger::landing
