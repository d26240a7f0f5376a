#include "mesh/fleets/joining.hpp"

#include "mesh/core/event_indexer.hpp"
#include "mesh/fleets/addresses.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/replay/redecide.hpp"
#include "schema/names.hpp"

namespace meshledger::mesh {
namespace {

std::optional<Refusal> check_name_argument(std::string_view argument, std::string_view name) {
  const auto refusal = check_name(name);
  if (!refusal) return std::nullopt;
  return refuse(refusal->code, "'{}': {}", argument, refusal->message);
}

std::optional<Refusal> check_fleet_to_join(const History& history, const Join& command) {
  const auto& [new_fleet, member] = command;
  if (!new_fleet) {
    if (is_named(history, member.fleet)) return std::nullopt;
    return refuse(Refusal::not_allowed,
                  "fleet {} takes only the workers that are spawned in it; to join a team, give "
                  "its name as 'fleet'",
                  member.fleet);
  }
  const auto name = new_fleet->name.value_or("");
  if (new_fleet->fleet != member.fleet || history.has(keys::fleet(member.fleet)) ||
      fleet_named(history, new_fleet->repository, name)) {
    return refuse(Refusal::id_taken, "there is already a fleet {}", name);
  }
  return check_name_argument("fleet", name);
}

Decision rejoin(const History& history, const AgentJoined& member,
                const std::optional<std::string>& role) {
  const auto change = history.last(keys::roles(member.agent));
  if (!role || role == (change ? change->role : member.role)) return nothing();
  return emit(RoleChanged{.agent = member.agent, .role = *role});
}

}  // namespace

Decision decide(const RuleContext& context, const Join& command) {
  const auto& [history, caller, now] = context;
  const auto& [new_fleet, member] = command;
  if (caller.actor != Actor::the_operator() && caller.actor.kind != ActorKind::joined) {
    return refuse(Refusal::not_allowed,
                  "a {} has its identity already, and cannot join under another",
                  name_of(caller.actor.kind));
  }
  if (auto refusal = check_fleet_to_join(history, command)) return *refusal;
  if (auto refusal = check_name_argument("name", member.name)) return *refusal;

  if (const auto holder = holder_of(history, member.fleet, member.name)) {
    if (holder->key == caller.key) return rejoin(history, *holder, member.role);
    return refuse(Refusal::name_taken,
                  "the name {} is in use, by agent {}; give its token, or choose another name",
                  member.name, holder->agent);
  }
  if (is_known(history, AgentId{member.name})) {
    return refuse(Refusal::name_taken,
                  "{} is an enrolled person, or an agent's id; choose another name", member.name);
  }
  if (is_known(history, member.agent) || is_issued(history, member.key))
    return refuse(Refusal::id_taken, "agent {} reuses an id or a key", member.agent);
  // Counting the members would make each session's start slower than the one before.
  if (!member.is_for_session) {
    if (auto refusal = check_fleet_capacity(history, member.fleet, 1)) return *refusal;
  }
  return new_fleet ? emit(*new_fleet, member) : emit(member);
}

Decision decide(const RuleContext& context, const Leave& command) {
  if (auto refusal = context.caller.check_acting_as(command.agent)) return *refusal;
  if (!context.history.has(keys::joining(command.agent))) {
    return refuse(Refusal::not_joined, "{} has not joined a fleet, so it cannot leave one",
                  command.agent);
  }
  return has_left(context.history, command.agent) ? nothing() : emit(AgentLeft{command.agent});
}

IndexChanges EventIndexer::operator()(const AgentJoined& event) const {
  return {.added = {keys::joining(event.agent), keys::joining(event.key), keys::joins(event.fleet),
                    keys::joins(event.fleet, event.name), keys::joins_named(event.name)}};
}

IndexChanges EventIndexer::operator()(const RoleChanged& event) const {
  return {.added = {keys::roles(event.agent)}};
}

IndexChanges EventIndexer::operator()(const AgentLeft& event) const {
  return {.added = {keys::departure(event.agent)}};
}

Decision Redecider::operator()(const AgentJoined& event) const {
  return decide(context, Join{.member = event});
}

Decision Redecider::operator()(const RoleChanged& event) const {
  auto member = context.history.last(keys::joining(event.agent));
  if (!member) return out_of_place();
  member->role = event.role;
  return decide(context, Join{.member = *member});
}

Decision Redecider::operator()(const AgentLeft& event) const {
  return decide(context, Leave{event.agent});
}

}  // namespace meshledger::mesh
