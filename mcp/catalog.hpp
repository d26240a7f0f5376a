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

bool is_among(const Tool& tool, const Toolsets& toolsets);

/// The tool as `tools/list` shows it.
JsonObject listing_of(const Tool& tool);

}  // namespace meshledger::mcp
