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
  audit,
  changes,
  review
};

/// In the order of the enumeration.
inline constexpr std::array<std::string_view, 13> toolset_names{
    "core",  "worker",  "team",   "fleets", "messages", "councils", "discussions",
    "graph", "routing", "advice", "audit",  "changes",  "review"};

using Toolsets = std::set<Toolset>;

/// From names with commas between them, `all` too. Throws std::invalid_argument for any other.
Toolsets toolsets_named(const std::string& list);

/// What a worker has any use for: the tools that spawn only if it may spawn, those of graphs only
/// if it is also a task's, and the one that takes a discussion's turn only if it was woken for one.
/// A reviewer has only `review`. Nothing for any other caller.
std::optional<Toolsets> toolsets_for(const mesh::History& history, const mesh::Caller& caller);

/// A reviewer is refused every tool outside `review`. Through those it could read what the author
/// said or how others voted, or be talked to.
std::optional<Refusal> check_reviewer_may_call(const mesh::History& history,
                                               const mesh::Caller& caller, const Toolsets& of_tool);

}  // namespace meshledger::mcp
