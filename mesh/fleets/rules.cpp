#include "mesh/fleets/rules.hpp"

#include <algorithm>
#include <span>

#include "mesh/attempts/rules.hpp"
#include "mesh/budgets/standing.hpp"
#include "mesh/core/event_indexer.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/fleets/joining.hpp"
#include "mesh/replay/redecide.hpp"
#include "mesh/runs/graph.hpp"
#include "mesh/runs/keys.hpp"
#include "mesh/runs/rules.hpp"

namespace meshledger::mesh {
namespace {

Refusal no_such(const FleetId& fleet) {
  return refuse(Refusal::unknown_fleet, "there is no fleet {}; see list_fleets", fleet);
}

std::optional<Refusal> check_new_agent(const RuleContext& context, const FleetId& fleet,
                                       const NewAgent& new_agent) {
  const auto& [agent, attempt, capability] = new_agent;
  const auto parent = context.caller.worker();
  if (agent.review_council &&
      (context.caller.actor != Actor::system() || agent.access != FileAccess::read))
    return refuse(Refusal::not_allowed, "only meshledger starts a reviewer, which may only read");
  // A reviewer borrows the place of the author whose supervisor waits for it.
  const bool has_right_requester = attempt.requester == parent || agent.review_council;
  if (agent.fleet != fleet || agent.parent != parent || attempt.agent != agent.agent ||
      !has_right_requester || attempt.number != 1 || attempt.turn) {
    return refuse(Refusal::invalid_argument,
                  "agent {} does not match its fleet, its parent or its attempt", agent.agent);
  }
  if (capability &&
      (!agent.agent_file || capability->agent != agent.agent || capability->fleet != fleet)) {
    return refuse(Refusal::invalid_argument, "agent {} comes with a capability that is not its own",
                  agent.agent);
  }
  if (fleet_of(context.history, agent.agent) ||
      context.history.has(keys::attempt(attempt.attempt))) {
    return refuse(Refusal::id_taken, "agent {} reuses an id", agent.agent);
  }
  return parent ? check_child(context.history, *parent, agent) : std::nullopt;
}

/// Adds the new agents' events to those that come before them.
Decision append_agent_events(const RuleContext& context, const FleetId& fleet,
                             std::span<const NewAgent> new_agents, std::vector<Body> events) {
  if (auto refusal = check_fleet_capacity(context.history, fleet, new_agents.size()))
    return *refusal;
  for (const auto& new_agent : new_agents) {
    if (auto refusal = check_new_agent(context, fleet, new_agent)) return *refusal;
    events.emplace_back(new_agent.agent);
    events.emplace_back(new_agent.attempt);
    if (new_agent.capability) events.emplace_back(*new_agent.capability);
  }
  return events;
}

std::optional<NewAgent> new_agent_at(const Redecider& stored, std::size_t offset) {
  const auto* agent = stored.at<AgentSpawned>(offset);
  const auto* attempt = stored.at<AttemptQueued>(offset + 1);
  if (agent == nullptr || attempt == nullptr) return std::nullopt;
  NewAgent new_agent{.agent = *agent, .attempt = *attempt};
  if (const auto* capability = stored.at<CapabilityRegistered>(offset + 2))
    new_agent.capability = *capability;
  return new_agent;
}

}  // namespace

Decision decide(const RuleContext& context, const SpawnFleet& command) {
  const auto& fleet = command.fleet.fleet;
  if (command.new_agents.empty()) {
    return refuse(Refusal::invalid_argument, "a fleet needs at least one agent");
  }
  if (context.history.has(keys::fleet(fleet))) {
    return refuse(Refusal::id_taken, "there is already a fleet {}", fleet);
  }
  return append_agent_events(context, fleet, command.new_agents, {command.fleet});
}

Decision decide(const RuleContext& context, const AttachAgent& command) {
  const auto& fleet = command.new_agent.agent.fleet;
  const auto status = status_of(context.history, fleet);
  if (!status) return no_such(fleet);
  if (context.history.has(keys::run(fleet)))
    return refuse(
        Refusal::not_allowed,
        "fleet {} is a run's fleet, and gets workers only from its tasks; add a task to the run",
        fleet);
  if (status != FleetStatus::running && status != FleetStatus::abandoned) {
    return refuse(Refusal::fleet_ended, "fleet {} is {}, which is final; spawn a new fleet", fleet,
                  name_of(*status));
  }
  auto decision = append_agent_events(context, fleet, {&command.new_agent, 1}, {});
  if (decision && status == FleetStatus::abandoned) {
    decision->emplace_back(FleetStatusChanged{.fleet = fleet, .status = FleetStatus::running});
  }
  return decision;
}

Decision decide(const RuleContext& context, const SetTimeout& command) {
  const auto& history = context.history;
  const auto& [fleet, timeout] = command.setting;
  if (!history.has(keys::fleet(fleet))) return no_such(fleet);
  const auto worker = context.caller.worker();
  const auto is_anothers = [&](const AgentSpawned& member) { return member.parent != worker; };
  if (worker && history.last_that(keys::members(fleet), is_anothers)) {
    return refuse(Refusal::not_allowed,
                  "a worker may set the timeout only of a fleet that it spawned");
  }
  const auto current = history.last(keys::timeout(fleet));
  return current && current->timeout == timeout ? nothing() : emit(command.setting);
}

Decision decide(const CommandContext& context, const Cancel& command) {
  const auto& history = context.history;
  if (!history.has(keys::fleet(command.fleet))) return no_such(command.fleet);
  if (command.agent && !is_member(history, command.fleet, *command.agent)) {
    return refuse(Refusal::unknown_agent, "fleet {} has no agent {}; see fleet_status",
                  command.fleet, *command.agent);
  }
  if (command.agent && history.has(keys::joining(*command.agent))) {
    return refuse(Refusal::not_allowed,
                  "{} is a joined agent, so only whoever started its process can stop it",
                  called(history, *command.agent));
  }
  if (!command.agent && history.has(keys::run(command.fleet)))
    return decide(context, CancelGraph{Run::known(history, command.fleet).graph});
  return decide(context, StopAgents{agents_to_cancel(history, command)});
}

std::optional<Refusal> check_child(const History& history, const AgentId& parent,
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

std::vector<AgentId> agents_to_cancel(const History& history, const Cancel& command) {
  const auto named = command.agent ? std::vector{*command.agent}
                                   : members_besides(history, command.fleet, everyone());
  auto reach = named;
  for (const auto& agent : named)
    std::ranges::move(descendants_of(history, agent), std::back_inserter(reach));
  return reach;
}

IndexChanges EventIndexer::operator()(const FleetCreated& event) const {
  if (event.name) {
    return {.added = {keys::fleet(event.fleet), keys::fleets_named(*event.name),
                      keys::named_fleets(event.repository)}};
  }
  IndexChanges changes{.added = {keys::fleet(event.fleet), keys::fleets_started_by(actor.id)}};
  if (event.budget) changes.added.push_back(keys::budgets());
  return changes;
}

IndexChanges EventIndexer::operator()(const FleetStatusChanged& event) const {
  return {.added = {keys::fleet_status(event.fleet)}};
}

IndexChanges EventIndexer::operator()(const FleetTimeoutSet& event) const {
  return {.added = {keys::timeout(event.fleet)}};
}

IndexChanges EventIndexer::operator()(const AgentSpawned& event) const {
  IndexChanges changes{.added = {keys::agent(event.agent), keys::members(event.fleet)}};
  if (event.parent) changes.added.push_back(keys::children(*event.parent));
  return changes;
}

Decision Redecider::operator()(const FleetCreated& event) const {
  if (at<RunOpened>(1) != nullptr) return redecide_run_opening(event);
  if (event.name) {
    const auto* founder = at<AgentJoined>(1);
    if (founder == nullptr) return out_of_place();
    return decide(context, Join{.new_fleet = event, .member = *founder});
  }
  SpawnFleet command{.fleet = event, .new_agents = {}};
  for (std::size_t offset = 1; const auto new_agent = new_agent_at(*this, offset);) {
    offset += new_agent->capability ? 3U : 2U;
    command.new_agents.push_back(*new_agent);
  }
  return decide(context, command);
}

Decision Redecider::operator()(const FleetStatusChanged& /*event*/) const { return out_of_place(); }

Decision Redecider::operator()(const FleetTimeoutSet& event) const {
  return decide(context, SetTimeout{event});
}

Decision Redecider::operator()(const AgentSpawned& /*event*/) const {
  const auto new_agent = new_agent_at(*this, 0);
  return new_agent ? decide(context, AttachAgent{*new_agent}) : out_of_place();
}

}  // namespace meshledger::mesh
