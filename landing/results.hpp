#pragma once

#include <span>

#include "mesh/landing/landing.hpp"
#include "platform/formats/json/json.hpp"

namespace meshledger::landing {

/// What a landing waits for or has come to, and what to do next. It may have several lines, and is
/// not yet safe to print. The landing must have been read with its text.
std::string account_of(const mesh::History& history, const mesh::Landing& landing);

/// What whoever has withdrawn these landings must know, in sentences that each follow a space.
std::string pull_requests_left_by(const mesh::History& history, std::span<const LandingId> ids);

/// Whether it has landed, and has been pushed if it was to be, or else has its pull request.
bool has_succeeded(const mesh::Landing& landing);

/// `{ok, landings: [...]}`, as the tool `land` and the commands that call it give it.
JsonObject json_of(const mesh::History& history, std::span<const LandingId> ids);

}  // namespace meshledger::landing
