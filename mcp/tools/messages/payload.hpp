#pragma once

#include <optional>
#include <string_view>

#include "mesh/core/decision.hpp"

namespace meshledger::mcp {

/// For all text that a caller puts into an inbox. It may not pose as a discussion's turn, which its
/// recipient could not tell from one that the rules had admitted.
std::optional<Refusal> check_payload(std::string_view payload);

}  // namespace meshledger::mcp
