#include "mcp/tools/toolsets.hpp"

#include <algorithm>
#include <stdexcept>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/keys.hpp"

namespace meshledger::mcp {
namespace {

Toolsets all_toolsets() {
  Toolsets all;
  for (std::size_t index = 0; index < toolset_names.size(); ++index)
    all.insert(static_cast<Toolset>(index));
  return all;
}

bool is_reviewer(const mesh::History& history, const mesh::Caller& caller) {
  const auto worker = caller.worker();
  return worker && history.known(mesh::keys::agent(*worker)).review_council;
}

}  // namespace

std::optional<Refusal> check_reviewer_may_call(const mesh::History& history,
                                               const mesh::Caller& caller,
                                               const Toolsets& of_tool) {
  if (of_tool.contains(Toolset::review) || !is_reviewer(history, caller)) return std::nullopt;
  return refuse(Refusal::not_allowed,
                "a reviewer judges the patch alone, and may call only cast_vote");
}

Toolsets toolsets_named(const std::string& list) {
  std::vector<std::string> names;
  boost::split(names, boost::trim_copy_if(list, boost::is_any_of(", ")), boost::is_any_of(", "),
               boost::token_compress_on);
  Toolsets named;
  for (const auto& name : names) {
    if (const auto* known = std::ranges::find(toolset_names, name); known != toolset_names.end()) {
      named.insert(static_cast<Toolset>(known - toolset_names.begin()));
    } else if (name == "all") {
      named = all_toolsets();
    } else {
      throw std::invalid_argument{fmt::format("there is no toolset '{}'; choose from all, {}", name,
                                              fmt::join(toolset_names, ", "))};
    }
  }
  return named;
}

std::optional<Toolsets> toolsets_for(const mesh::History& history, const mesh::Caller& caller) {
  const auto start = caller.key ? history.last(mesh::keys::holder(*caller.key)) : std::nullopt;
  if (!start) return std::nullopt;
  if (is_reviewer(history, caller)) return Toolsets{Toolset::review};

  Toolsets needed{Toolset::worker};
  if (history.known(mesh::keys::attempt(start->attempt)).turn) needed.insert(Toolset::discussions);
  if (mesh::may_spawn(history, start->agent,
                      history.known(mesh::keys::agent(start->agent)).depth_limit)) {
    needed.insert(Toolset::fleets);
    if (history.has(mesh::keys::task_move(start->agent))) needed.insert(Toolset::graph);
  }
  return needed;
}

}  // namespace meshledger::mcp
