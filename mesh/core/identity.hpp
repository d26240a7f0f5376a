#pragma once

#include <optional>

#include "mesh/core/decision.hpp"
#include "mesh/core/history.hpp"

namespace meshledger::mesh {

/// Who makes a request.
struct Caller {
  Actor actor;
  /// Present exactly when the actor is authenticated.
  std::optional<Signer> key{};
  /// An authenticated agent's. A person has none.
  std::optional<FleetId> fleet{};

  /// The caller's agent, if it is a worker.
  std::optional<AgentId> worker() const;

  /// An authenticated caller acts as itself alone. The operator may name anyone.
  std::optional<Refusal> check_acting_as(const AgentId& agent) const;
};

/// The identity that holds `key`, or the operator if there is no key. A key that is unknown or
/// has ended is refused, never taken for the operator's.
Outcome<Caller> identify(const History& history, const std::optional<Signer>& key);

/// The caller that an event's actor stands for, if it could have made a request then.
Outcome<Caller> identify(const History& history, const Actor& actor);

/// Whether it is the id of an agent, in any status, or the name of an enrolled person.
bool is_known(const History& history, const AgentId& id);
/// Whether an agent has ever had it, or an enrolled person has it.
bool is_issued(const History& history, const Signer& key);

/// All that a rule knows besides its command. Deciding reads nothing else, and writes nothing.
struct RuleContext {
  History history;
  Caller caller;
  Time now;
};

}  // namespace meshledger::mesh
