#include "mesh/fleets/rules.hpp"

#include <algorithm>
#include <span>

#include "mesh/attempts/rules.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/graph.hpp"
#include "mesh/runs/rules.hpp"

namespace meshledger::mesh {
namespace {

Refusal no_such(const FleetId& fleet) {
  return refuse(Refusal::unknown_fleet, "there is no fleet {}; see list_fleets", fleet);
}

std::optional<Refusal> objection_to(const Situation& situation, const FleetId& fleet,
                                    const Recruit& recruit) {
  const auto& [agent, attempt, capability] = recruit;
  const auto parent = situation.caller.worker();
  if (agent.fleet != fleet || agent.parent != parent || attempt.agent != agent.agent ||
      attempt.requester != parent || attempt.number != 1 || attempt.turn) {
    return refuse(Refusal::invalid_argument,
                  "agent {} does not match its fleet, its parent or its attempt", agent.agent);
  }
  if (capability &&
      (!agent.agent_file || capability->agent != agent.agent || capability->fleet != fleet)) {
    return refuse(Refusal::invalid_argument, "agent {} comes with a capability that is not its own",
                  agent.agent);
  }
  if (fleet_of(situation.history, agent.agent) ||
      situation.history.has(keys::attempt(attempt.attempt))) {
    return refuse(Refusal::id_taken, "agent {} reuses an id", agent.agent);
  }
  return parent ? objection_to_parenthood(situation.history, *parent, agent) : std::nullopt;
}

/// Adds the recruits' events to those that come before them.
Decision enlist(const Situation& situation, const FleetId& fleet, std::span<const Recruit> recruits,
                std::vector<Body> events) {
  if (auto objection = objection_to_growth(situation.history, fleet, recruits.size()))
    return *objection;
  for (const auto& recruit : recruits) {
    if (auto objection = objection_to(situation, fleet, recruit)) return *objection;
    events.emplace_back(recruit.agent);
    events.emplace_back(recruit.attempt);
    if (recruit.capability) events.emplace_back(*recruit.capability);
  }
  return events;
}

}  // namespace

Decision decide(const Situation& situation, const SpawnFleet& command) {
  const auto& fleet = command.fleet.fleet;
  if (command.recruits.empty()) {
    return refuse(Refusal::invalid_argument, "a fleet needs at least one agent");
  }
  if (situation.history.has(keys::fleet(fleet))) {
    return refuse(Refusal::id_taken, "there is already a fleet {}", fleet);
  }
  return enlist(situation, fleet, command.recruits, {command.fleet});
}

Decision decide(const Situation& situation, const AttachAgent& command) {
  const auto& fleet = command.recruit.agent.fleet;
  const auto status = status_of(situation.history, fleet);
  if (!status) return no_such(fleet);
  if (situation.history.has(keys::run(fleet)))
    return refuse(Refusal::not_allowed, "fleet {} is a run's, which gets workers by its tasks",
                  fleet);
  if (status != FleetStatus::running && status != FleetStatus::abandoned) {
    return refuse(Refusal::fleet_ended, "fleet {} is {}, which is final; spawn a new fleet", fleet,
                  name_of(*status));
  }
  auto decision = enlist(situation, fleet, {&command.recruit, 1}, {});
  if (decision && status == FleetStatus::abandoned) {
    decision->emplace_back(FleetStatusChanged{.fleet = fleet, .status = FleetStatus::running});
  }
  return decision;
}

Decision decide(const Situation& situation, const SetTimeout& command) {
  const auto& history = situation.history;
  const auto& [fleet, timeout] = command.setting;
  if (!history.has(keys::fleet(fleet))) return no_such(fleet);
  const auto worker = situation.caller.worker();
  const auto is_anothers = [&](const AgentSpawned& member) { return member.parent != worker; };
  if (worker && history.last_that(keys::members(fleet), is_anothers)) {
    return refuse(Refusal::not_allowed,
                  "a worker may set the timeout only of a fleet that it spawned");
  }
  const auto current = history.last(keys::timeout(fleet));
  return current && current->timeout == timeout ? nothing() : emit(command.setting);
}

Decision decide(const Situation& situation, const Cancel& command) {
  const auto& history = situation.history;
  if (!history.has(keys::fleet(command.fleet))) return no_such(command.fleet);
  if (command.agent && !is_member(history, command.fleet, *command.agent)) {
    return refuse(Refusal::unknown_agent, "fleet {} has no agent {}; see fleet_status",
                  command.fleet, *command.agent);
  }
  if (command.agent && history.has(keys::joining(*command.agent))) {
    return refuse(Refusal::not_allowed, "{} joined, so only whoever started it can stop it",
                  called(history, *command.agent));
  }
  if (!command.agent && history.has(keys::run(command.fleet)))
    return decide(situation, CancelGraph{Run::known(history, command.fleet).graph});
  return decide(situation, StopAgents{reach_of(history, command)});
}

std::optional<Refusal> objection_to_parenthood(const History& history, const AgentId& parent,
                                               const AgentSpawned& child) {
  if (!may_spawn(history, parent, child.depth_limit)) {
    return refuse(Refusal::too_deep,
                  "agents may be spawned only {} deep (MESHLEDGER_MAX_DEPTH); do the work yourself",
                  child.depth_limit);
  }
  const auto access = history.known(keys::agent(parent)).access;
  if (access != FileAccess::write && child.access != FileAccess::read && child.access != access) {
    return refuse(Refusal::not_allowed, "a worker cannot give more 'access' than it was given");
  }
  return std::nullopt;
}

std::vector<AgentId> reach_of(const History& history, const Cancel& command) {
  const auto named = command.agent ? std::vector{*command.agent}
                                   : members_besides(history, command.fleet, everyone());
  auto reach = named;
  for (const auto& agent : named)
    std::ranges::move(descendants_of(history, agent), std::back_inserter(reach));
  return reach;
}

}  // namespace meshledger::mesh
