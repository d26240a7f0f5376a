#pragma once

#include <string>
#include <string_view>

#include "platform/formats/json/json_fwd.hpp"

namespace meshledger::cli::hosts {

/// `text`, which says `before` and has no comments, changed just enough to say `after`. Whatever
/// stays is spelt and laid out as it was, since a number may not survive being read and written.
/// Trailing commas go, as not every host takes them.
std::string amended(std::string_view text, const Json& before, const Json& after);

}  // namespace meshledger::cli::hosts
