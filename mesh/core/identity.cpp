#include "mesh/core/identity.hpp"

#include "mesh/approvers/rules.hpp"
#include "mesh/councils/pins.hpp"
#include "mesh/fleets/fleet.hpp"

namespace meshledger::mesh {
namespace {

Outcome<Caller> worker_of(const History& history, const AttemptStarted& attempt) {
  if (history.has(keys::ending(attempt.attempt))) {
    return refuse(Refusal::bad_token, "the token of agent {} ended with its attempt",
                  attempt.agent);
  }
  const auto agent = history.last(keys::agent(attempt.agent));
  if (!agent)
    return refuse(Refusal::bad_token, "the token's agent {} was never spawned", attempt.agent);
  return Caller{.actor = {.id = attempt.agent,
                          .kind = ActorKind::worker,
                          .assurance = Assurance::authenticated},
                .key = attempt.key,
                .fleet = agent->fleet};
}

Outcome<Caller> joined_agent_of(const History& history, const AgentJoined& member) {
  if (has_left(history, member.agent)) {
    return refuse(Refusal::bad_token,
                  "the token of {} ended when it left its fleet; call join_fleet without it",
                  member.name);
  }
  return Caller{.actor = Actor::joined(member.agent), .key = member.key, .fleet = member.fleet};
}

Caller approver_of(const ApproverEnrolled& approver) {
  return {.actor = actor_of(approver), .key = approver.key};
}

}  // namespace

std::optional<AgentId> Caller::worker() const {
  return actor.kind == ActorKind::worker ? std::optional{actor.id} : std::nullopt;
}

std::optional<Refusal> Caller::check_acting_as(const AgentId& agent) const {
  if (!actor.is_authenticated() || actor.id == agent) return std::nullopt;
  return refuse(Refusal::not_allowed, "your token belongs to agent {}, so you cannot act as {}",
                actor.id, agent);
}

Outcome<Caller> identify(const History& history, const std::optional<Signer>& key) {
  if (!key) return Caller{.actor = Actor::the_operator()};
  if (const auto attempt = history.last(keys::holder(*key))) return worker_of(history, *attempt);
  if (const auto member = history.last(keys::joining(*key)))
    return joined_agent_of(history, *member);
  if (const auto approver = approver_with(history, *key)) return approver_of(*approver);
  if (const auto pin = last_pin_of(history, *key)) return approver_of(*pin);
  return refuse(Refusal::bad_token,
                "this ledger issued no such token; check which one you are using");
}

Outcome<Caller> identify(const History& history, const Actor& actor) {
  if (actor == Actor::system() || actor == Actor::the_operator()) return Caller{.actor = actor};
  if (actor == Actor::person(actor.id) || actor == Actor::machine(actor.id)) {
    const auto approver = approver_named(history, actor.id);
    if (approver && actor_of(*approver) == actor) return approver_of(*approver);
    if (const auto pin = last_pin_of(history, actor.id); pin && actor_of(*pin) == actor)
      return approver_of(*pin);
    return refuse(Refusal::bad_token, "{} is not an enrolled {}", actor.id, name_of(actor.kind));
  }
  if (actor == Actor::joined(actor.id)) {
    if (const auto member = history.last(keys::joining(actor.id)))
      return joined_agent_of(history, *member);
  }
  const auto is_running = [&](const AttemptStarted& attempt) {
    return !history.has(keys::ending(attempt.attempt));
  };
  if (const auto attempt = history.last_that(keys::starts(actor.id), is_running)) {
    auto worker = worker_of(history, *attempt);
    if (!worker || worker->actor == actor) return worker;
  }
  return refuse(Refusal::bad_token, "the ledger has no running {} {} called {}",
                name_of(actor.assurance), name_of(actor.kind), actor.id);
}

bool is_known(const History& history, const AgentId& id) {
  return fleet_of(history, id) || approver_named(history, id);
}

bool is_issued(const History& history, const Signer& key) {
  return history.has(keys::holder(key)) || history.has(keys::joining(key)) ||
         approver_with(history, key);
}

}  // namespace meshledger::mesh
