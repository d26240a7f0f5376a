#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mesh/core/identity.hpp"

namespace meshledger::mcp {

/// A part of the catalog, to be listed alone so that the rest takes up no model's context.
enum class Toolset : std::uint8_t {
  core,
  worker,
  team,
  fleets,
  messages,
  councils,
  discussions,
  graph,
  routing,
  advice,
  audit
};

/// In the order of the enumeration.
inline constexpr std::array<std::string_view, 11> toolset_names{
    "core",        "worker", "team",    "fleets", "messages", "councils",
    "discussions", "graph",  "routing", "advice", "audit"};

using Toolsets = std::set<Toolset>;

/// From names with commas between them, `all` too. Throws std::invalid_argument for any other.
Toolsets toolsets_named(const std::string& list);

/// What a worker has any use for: the tools that spawn only if it may spawn, those of graphs only
/// if it is also a task's, and the one that takes a discussion's turn only if it was woken for one.
/// Nothing for any other caller.
std::optional<Toolsets> toolsets_for(const mesh::History& history, const mesh::Caller& caller);

}  // namespace meshledger::mcp
