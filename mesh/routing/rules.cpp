#include "mesh/routing/rules.hpp"

#include "mesh/core/event_indexer.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/replay/redecide.hpp"
#include "schema/names.hpp"

namespace meshledger::mesh {

Decision decide(const RuleContext& context, const RegisterCapability& command) {
  const auto& history = context.history;
  const auto& capability = command.capability;
  const auto& agent = capability.agent;
  if (!is_usable(agent.str()) || agent == everyone())
    return refuse(Refusal::invalid_argument, "'agent_id' must name an agent, and not be {}", agent);

  const auto spawned = history.last(keys::agent(agent));
  const bool is_by_parent = spawned && spawned->parent == context.caller.actor.id;
  if (auto refusal = context.caller.check_acting_as(agent); refusal && !is_by_parent)
    return *refusal;

  const auto fleet = fleet_of(history, agent);
  if (fleet && fleet != capability.fleet && history.has(keys::fleet(capability.fleet))) {
    return refuse(Refusal::invalid_argument, "'fleet_id' must be {}, which agent {} is in", *fleet,
                  agent);
  }
  const auto current = history.last(keys::capability(agent));
  return current && *current == capability ? nothing() : emit(capability);
}

Decision decide(const RuleContext& /*context*/, const RecordRoutingOutcome& command) {
  return emit(command.outcome);
}

IndexChanges EventIndexer::operator()(const CapabilityRegistered& event) const {
  return {.added = {keys::capability(event.agent)}};
}

IndexChanges EventIndexer::operator()(const RoutingOutcomeRecorded& /*event*/) const { return {}; }

Decision Redecider::operator()(const CapabilityRegistered& event) const {
  return decide(context, RegisterCapability{event});
}

Decision Redecider::operator()(const RoutingOutcomeRecorded& event) const {
  return decide(context, RecordRoutingOutcome{event});
}

}  // namespace meshledger::mesh
