#include "mesh/fleets/fleet.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace meshledger::mesh {
namespace {

/// Levenshtein's distance between the starts of two names. A UUID fits whole.
std::size_t edits_between(std::string_view from, std::string_view to) {
  constexpr std::size_t compared_bytes = 40;
  from = from.substr(0, compared_bytes);
  to = to.substr(0, compared_bytes);

  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    auto diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const auto replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<FleetStatus> status_of(const History& history, const FleetId& fleet) {
  if (!history.has(keys::fleet(fleet))) return std::nullopt;
  const auto change = history.last(keys::fleet_status(fleet));
  return change ? change->status : FleetStatus::running;
}

AgentStatus status_of(const History& history, const AgentId& agent) {
  const auto attempt = history.last(keys::attempts(agent));
  if (!attempt) return AgentStatus::pending;
  const auto ending = history.last(keys::ending(attempt->attempt));
  return ending ? ending->status : AgentStatus::running;
}

FleetStatus fleet_outcome(std::span<const AgentStatus> agents) {
  const auto any = [&](AgentStatus status) { return std::ranges::count(agents, status) > 0; };
  if (any(AgentStatus::failed)) return FleetStatus::failed;
  if (any(AgentStatus::interrupted)) return FleetStatus::abandoned;
  return FleetStatus::complete;
}

std::vector<AgentId> members_besides(const History& history, const FleetId& fleet,
                                     const AgentId& excluded) {
  std::vector<AgentId> others;
  for (auto& member : history.all(keys::members(fleet))) {
    if (member.agent != excluded) others.push_back(std::move(member.agent));
  }
  return others;
}

std::optional<AgentSpawned> nearest_member(const History& history, const FleetId& fleet,
                                           const AgentId& name) {
  std::optional<AgentSpawned> nearest;
  auto fewest = std::numeric_limits<std::size_t>::max();
  for (const AgentSpawned& member : history.all(keys::members(fleet))) {
    // Text views show the end of an id, so that is what people copy.
    const auto edits = member.agent.str().ends_with(name.str())
                           ? 0
                           : std::min(edits_between(name.str(), member.agent.str()),
                                      edits_between(name.str(), member.role));
    if (edits < fewest) {
      fewest = edits;
      nearest = member;
    }
  }
  return nearest;
}

}  // namespace meshledger::mesh
