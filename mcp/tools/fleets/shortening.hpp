#pragma once

#include <optional>

#include "platform/formats/json/json_fwd.hpp"

namespace meshledger::mcp {

/// Where the character of UTF-8 begins that has its byte at `offset`.
std::size_t start_of_character(std::string_view text, std::size_t offset);

/// A reply of `collect_results` within `bytes`, which still lists each of its workers. The longest
/// texts lose their middles first, then each worker's details go, and last its output. Nothing if
/// the statuses and summaries alone are too much.
std::optional<JsonObject> results_within(std::size_t bytes, const JsonObject& reply);

}  // namespace meshledger::mcp
