#pragma once

#include <map>

#include "approvals/policy/policy.hpp"
#include "approvals/proofs/dossier.hpp"

namespace meshledger::approvals {

/// A signed approval that a policy takes.
struct Assent {
  Time time;
  bool is_machine = false;
};

/// By the name that the policy has for each key.
using Approvers = std::map<AgentId, Assent>;

/// The name as people are shown it, which says so if it is a machine's.
std::string label_of(const AgentId& name, const Assent& assent);

/// Refuses unless signed ballots alone ratified the council, and enough of them are from people
/// whose keys the policy pins, the proposer's aside. A machine can only meet a requirement.
Outcome<Approvers> approvers_of(const Dossier& dossier, const ApprovalPolicy& policy);

}  // namespace meshledger::approvals
