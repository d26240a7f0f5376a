#pragma once

#include <optional>

#include "mesh/councils/rules.hpp"

namespace meshledger::landing {

/// The last council on a change, if it is still open and would serve as well as the one that is
/// `wanted`. The last council decides, so opening another would only void the ballots in that one.
std::optional<MessageId> council_in_session(const mesh::History& history, Time now,
                                            const Change& change, const mesh::OpenCouncil& wanted);

}  // namespace meshledger::landing
