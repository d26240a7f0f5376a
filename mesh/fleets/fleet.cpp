#include "mesh/fleets/fleet.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "mesh/runs/keys.hpp"
#include "mesh/sessions/rules.hpp"
#include "schema/names.hpp"
#include "schema/rule_limits.hpp"

namespace meshledger::mesh {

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
  if (history.has(keys::run(agent.fleet)) || is_named(history, agent.fleet)) return std::nullopt;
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

bool may_spawn(const History& history, const AgentId& agent, std::uint32_t depth_limit) {
  return lineage_of(history, agent).size() < depth_limit;
}

std::vector<AgentId> descendants_of(const History& history, const AgentId& agent) {
  std::vector<AgentId> found{agent};
  std::set known{agent};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const auto& child : history.all(keys::children(found[next]))) {
      if (known.insert(child.agent).second) found.push_back(child.agent);
    }
  }
  found.erase(found.begin());
  return found;
}

bool is_named(const History& history, const FleetId& fleet) {
  const auto created = history.last(keys::fleet(fleet));
  return created && created->name;
}

bool has_left(const History& history, const AgentId& agent) {
  return history.has(keys::departure(agent));
}

bool is_present(const History& history, const AgentId& agent) {
  return !is_away(history, agent) && !has_left(history, agent);
}

std::optional<FleetId> fleet_of(const History& history, const AgentId& agent) {
  if (const auto spawned = history.last(keys::agent(agent))) return spawned->fleet;
  if (const auto joined = history.last(keys::joining(agent))) return joined->fleet;
  return std::nullopt;
}

std::string called(const History& history, const AgentId& agent) {
  const auto joined = history.last(keys::joining(agent));
  return joined ? joined->name : agent.str();
}

bool is_member(const History& history, const FleetId& fleet, const AgentId& agent) {
  return fleet_of(history, agent) == fleet && !has_left(history, agent);
}

std::vector<Fact<AgentJoined>> joined_members_of(const History& history, const FleetId& fleet) {
  const auto absence = history.last(keys::absences_from(fleet));
  const auto start = absence ? absence->position : Position{};
  std::set<AgentId> earlier;
  if (absence) earlier.insert(absence->staying.begin(), absence->staying.end());
  for (const auto& resumed : history.since(keys::returns_to(fleet), start))
    earlier.insert(resumed.agent);

  auto members = history.since(keys::joins(fleet), start);
  for (const auto& agent : earlier) {
    if (auto joined = history.before(start).last(keys::joining(agent)))
      members.push_back(*std::move(joined));
  }
  std::erase_if(members, [&](const AgentJoined& each) { return !is_present(history, each.agent); });
  std::ranges::sort(members, {}, &Fact<AgentJoined>::position);
  return members;
}

std::vector<Member> members_of(const History& history, const FleetId& fleet) {
  std::vector<Member> members;
  for (const auto& joined : joined_members_of(history, fleet))
    members.push_back({.agent = joined.agent, .label = joined.name});
  for (const auto& worker : history.all(keys::members(fleet)))
    members.push_back({.agent = worker.agent, .label = worker.role});
  return members;
}

std::vector<AgentId> members_besides(const History& history, const FleetId& fleet,
                                     const AgentId& excluded) {
  std::vector<AgentId> others;
  for (auto& member : members_of(history, fleet)) {
    if (member.agent != excluded) others.push_back(std::move(member.agent));
  }
  return others;
}

std::optional<Member> nearest_member(const History& history, const FleetId& fleet,
                                     const AgentId& name) {
  std::optional<Member> nearest;
  auto fewest = std::numeric_limits<std::size_t>::max();
  for (const auto& member : members_of(history, fleet)) {
    // Text views show the end of an id, so that is what people copy.
    const auto edits = member.agent.str().ends_with(name.str())
                           ? 0
                           : std::min(edits_between(name.str(), member.agent.str()),
                                      edits_between(name.str(), member.label));
    if (edits < fewest) {
      fewest = edits;
      nearest = member;
    }
  }
  return nearest;
}

std::optional<Refusal> check_fleet_capacity(const History& history, const FleetId& fleet,
                                            std::size_t newcomers) {
  if (members_of(history, fleet).size() + newcomers <= limits::agents_per_fleet)
    return std::nullopt;
  return refuse(Refusal::fleet_full, "a fleet holds at most {} agents; start another fleet",
                limits::agents_per_fleet);
}

}  // namespace meshledger::mesh
