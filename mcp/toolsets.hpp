#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "mesh/identity.hpp"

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
  audit
};

/// In the order of the enumeration.
inline constexpr std::array<std::string_view, 8> toolset_names{
    "core", "worker", "team", "fleets", "messages", "councils", "discussions", "audit"};

using Toolsets = std::set<Toolset>;

Toolsets all_toolsets();

/// From names with commas between them, `all` too. Throws std::invalid_argument for any other.
Toolsets toolsets_named(const std::string& list);

/// What a caller has any use for. A worker gets the tools that spawn only if it may spawn, and the
/// one that takes a discussion's turn only if it was woken for one.
Toolsets toolsets_for(const mesh::History& history, const mesh::Caller& caller);

}  // namespace meshledger::mcp
