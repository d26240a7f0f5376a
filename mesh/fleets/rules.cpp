#include "mesh/fleets/rules.hpp"

#include <span>

#include "mesh/fleets/fleet.hpp"
#include "schema/limits.hpp"

namespace meshledger::mesh {
namespace {

/// Adds the recruits' events to those that come before them.
Decision enlist(const History& history, const FleetId& fleet, std::span<const Recruit> recruits,
                std::vector<Body> events) {
  if (history.all(keys::members(fleet)).size() + recruits.size() > limits::agents_per_fleet) {
    return refuse(Refusal::fleet_full, "a fleet holds at most {} agents; spawn another fleet",
                  limits::agents_per_fleet);
  }
  for (const auto& [agent, attempt] : recruits) {
    if (agent.fleet != fleet || attempt.agent != agent.agent) {
      return refuse(Refusal::invalid_argument, "agent {} does not match its fleet or its attempt",
                    agent.agent);
    }
    if (history.has(keys::agent(agent.agent)) || history.has(keys::attempt(attempt.attempt)) ||
        history.has(keys::holder(attempt.key))) {
      return refuse(Refusal::id_taken, "agent {} reuses an id or a key", agent.agent);
    }
    events.emplace_back(agent);
    events.emplace_back(attempt);
  }
  return events;
}

std::optional<Refusal> objection_to_reporting(const Situation& situation, const AttemptId& attempt,
                                              const AgentId& agent) {
  if (situation.caller.actor != Actor::system()) {
    return refuse(Refusal::not_allowed, "only a supervisor reports on an attempt");
  }
  const auto started = situation.history.last(keys::attempt(attempt));
  if (started && started->agent == agent) return std::nullopt;
  return refuse(Refusal::invalid_argument, "agent {} has no attempt {}", agent, attempt);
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
  return enlist(situation.history, fleet, command.recruits, {command.fleet});
}

Decision decide(const Situation& situation, const AttachAgent& command) {
  const auto& fleet = command.recruit.agent.fleet;
  const auto status = status_of(situation.history, fleet);
  if (!status) {
    return refuse(Refusal::unknown_fleet, "there is no fleet {}; see list_fleets", fleet);
  }
  if (status != FleetStatus::running && status != FleetStatus::abandoned) {
    return refuse(Refusal::fleet_ended, "fleet {} is {}, which is final; spawn a new fleet", fleet,
                  name_of(*status));
  }
  auto decision = enlist(situation.history, fleet, {&command.recruit, 1}, {});
  if (decision && status == FleetStatus::abandoned) {
    decision->emplace_back(FleetStatusChanged{.fleet = fleet, .status = FleetStatus::running});
  }
  return decision;
}

Decision decide(const Situation& situation, const RecordLaunch& command) {
  const auto& [attempt, agent, pid] = command.launch;
  if (auto objection = objection_to_reporting(situation, attempt, agent)) return *objection;
  if (situation.history.has(keys::launch(attempt))) return nothing();
  if (situation.history.has(keys::ending(attempt))) return nothing();
  return emit(command.launch);
}

Decision decide(const Situation& situation, const EndAttempt& command) {
  const auto& history = situation.history;
  const auto& ending = command.ending;
  if (auto objection = objection_to_reporting(situation, ending.attempt, ending.agent)) {
    return *objection;
  }
  if (is_live(ending.status) ||
      (ending.status == AgentStatus::complete && ending.result_contract != ResultContract::ok)) {
    return refuse(Refusal::invalid_argument, "with this result an attempt cannot end as {}",
                  name_of(ending.status));
  }
  if (history.has(keys::ending(ending.attempt))) return nothing();

  const auto fleet = history.known(keys::agent(ending.agent)).fleet;
  const auto is_still_at_work = [&](const AgentSpawned& member) {
    return member.agent != ending.agent && is_live(status_of(history, member.agent));
  };
  if (history.any(keys::members(fleet), is_still_at_work)) return emit(ending);

  std::vector endings{ending.status};
  for (const auto& other : members_besides(history, fleet, ending.agent)) {
    endings.push_back(status_of(history, other));
  }
  return emit(ending, FleetStatusChanged{.fleet = fleet, .status = fleet_outcome(endings)});
}

}  // namespace meshledger::mesh
