#pragma once

#include <optional>
#include <vector>

#include "mesh/core/identity.hpp"

/// People and machines, who vote under their own names with keys of their own.
namespace meshledger::mesh {

struct Enrol {
  ApproverEnrolled approver;
};

struct Release {
  AgentId name;
};

/// Only the operator enrols, with a name and a key that nobody has now. A machine never
/// passes for a person: no key is ever of both kinds, and a machine's name stays a machine's.
Decision decide(const RuleContext& context, const Enrol& command);

/// The approver casts no more ballots. Those already cast stand.
Decision decide(const RuleContext& context, const Release& command);

/// Nothing unless an approver of that name is enrolled, and not released.
std::optional<Fact<ApproverEnrolled>> approver_named(const History& history, const AgentId& name);
std::optional<Fact<ApproverEnrolled>> approver_with(const History& history, const Signer& key);
/// Oldest first.
std::vector<Fact<ApproverEnrolled>> approvers_in(const History& history);

Actor actor_of(const ApproverEnrolled& approver);
/// An approver's name as people are shown it, which says so if it is a machine's.
std::string approver_label(const AgentId& name, bool is_machine);

}  // namespace meshledger::mesh
