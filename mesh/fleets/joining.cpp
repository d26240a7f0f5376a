#include "mesh/fleets/joining.hpp"

#include "mesh/core/names.hpp"
#include "mesh/fleets/addresses.hpp"
#include "mesh/fleets/fleet.hpp"

namespace meshledger::mesh {
namespace {

std::optional<Refusal> objection_to_word(std::string_view argument, std::string_view name) {
  const auto objection = objection_to_name(name);
  if (!objection) return std::nullopt;
  return refuse(objection->code, "'{}': {}", argument, objection->message);
}

std::optional<Refusal> objection_to_fleet(const History& history, const Join& command) {
  const auto& [founding, member] = command;
  if (!founding) {
    if (is_named(history, member.fleet)) return std::nullopt;
    return refuse(Refusal::not_allowed,
                  "fleet {} takes only the workers that are spawned in it; give 'fleet' a name",
                  member.fleet);
  }
  const auto name = founding->name.value_or("");
  if (founding->fleet != member.fleet || history.has(keys::fleet(member.fleet)) ||
      fleet_named(history, founding->repository, name)) {
    return refuse(Refusal::id_taken, "there is already a fleet {}", name);
  }
  return objection_to_word("fleet", name);
}

Decision rejoin(const History& history, const AgentJoined& member,
                const std::optional<std::string>& role) {
  const auto change = history.last(keys::roles(member.agent));
  if (!role || role == (change ? change->role : member.role)) return nothing();
  return emit(RoleChanged{.agent = member.agent, .role = *role});
}

}  // namespace

Decision decide(const Situation& situation, const Join& command) {
  const auto& [history, caller, now] = situation;
  const auto& [founding, member] = command;
  if (caller.actor != Actor::the_operator() && caller.actor.kind != ActorKind::joined) {
    return refuse(Refusal::not_allowed,
                  "a {} has its identity already, and cannot join under another",
                  name_of(caller.actor.kind));
  }
  if (auto objection = objection_to_fleet(history, command)) return *objection;
  if (auto objection = objection_to_word("name", member.name)) return *objection;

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
  if (auto objection = objection_to_growth(history, member.fleet, 1)) return *objection;
  return founding ? emit(*founding, member) : emit(member);
}

Decision decide(const Situation& situation, const Leave& command) {
  if (auto objection = situation.caller.objection_to_acting_as(command.agent)) return *objection;
  if (!situation.history.has(keys::joining(command.agent))) {
    return refuse(Refusal::not_joined, "{} has not joined a fleet, so it cannot leave one",
                  command.agent);
  }
  return has_left(situation.history, command.agent) ? nothing() : emit(AgentLeft{command.agent});
}

}  // namespace meshledger::mesh
