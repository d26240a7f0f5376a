#include "mesh/fleets/fleet.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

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
  const auto attempt = history.last(keys::tries(agent));
  if (!attempt) {
    if (history.has(keys::loss(agent))) return AgentStatus::interrupted;
    const auto imported = history.last(keys::imported_outcome(agent));
    return imported ? imported->status : AgentStatus::pending;
  }
  if (const auto ending = history.last(keys::ending(attempt->attempt))) return ending->status;
  const bool has_begun = attempt->number > 1 || history.has(keys::start(attempt->attempt));
  return has_begun ? AgentStatus::running : AgentStatus::pending;
}

std::optional<FleetStatus> fleet_outcome(const History& history, const AgentSpawned& agent,
                                         AgentStatus ending) {
  std::set endings{ending};
  const auto is_still_at_work = [&](const AgentSpawned& member) {
    return member.agent != agent.agent &&
           is_live(*endings.insert(status_of(history, member.agent)).first);
  };
  if (history.last_that(keys::members(agent.fleet), is_still_at_work)) return std::nullopt;
  if (endings.contains(AgentStatus::failed)) return FleetStatus::failed;
  if (endings.contains(AgentStatus::interrupted)) return FleetStatus::abandoned;
  return FleetStatus::complete;
}

std::vector<AgentId> lineage_of(const History& history, const AgentId& agent) {
  std::vector<AgentId> lineage;
  // Looking only before each agent's own event keeps a forged log from making this a loop.
  for (auto link = history.last(keys::agent(agent)); link;) {
    lineage.push_back(link->agent);
    link = link->parent ? history.before(link->position).last(keys::agent(*link->parent))
                        : std::nullopt;
  }
  return lineage;
}

std::vector<AgentId> descendants_of(const History& history, const AgentId& agent) {
  std::vector<AgentId> found{agent};
  std::set known{agent};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const auto& child : history.all(keys::offspring(found[next]))) {
      if (known.insert(child.agent).second) found.push_back(child.agent);
    }
  }
  found.erase(found.begin());
  return found;
}

bool is_member(const History& history, const FleetId& fleet, const AgentId& agent) {
  const auto spawned = history.last(keys::agent(agent));
  return spawned && spawned->fleet == fleet;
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
