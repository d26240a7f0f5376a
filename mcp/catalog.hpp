#pragma once

#include <span>
#include <string>
#include <string_view>

#include "mcp/tool.hpp"

namespace meshledger::mcp {

std::string_view release_version();

/// Every tool, in the order of `tools/list`.
std::span<const Tool> catalog();

/// Null if there is no such tool.
const Tool* find_tool(std::string_view name);

Json input_schema_of(const Tool& tool);

/// The tool as `tools/list` shows it.
Json listing_of(const Tool& tool);

}  // namespace meshledger::mcp
