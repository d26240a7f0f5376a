#pragma once

#include <span>
#include <string>
#include <string_view>

#include "mcp/executor/tool.hpp"

namespace meshledger::mcp {

/// Every tool, in the order of `tools/list`.
std::span<const Tool> catalog();

/// Null if there is no such tool.
const Tool* find_tool(std::string_view name);

/// Whether MeshFleet 0.22 has a tool of that name.
bool is_meshfleets(const Tool& tool);

/// The tool as `tools/list` shows it.
JsonObject listing_of(const Tool& tool);

}  // namespace meshledger::mcp
