#pragma once

#include <map>

#include "approvals/policy/policy.hpp"
#include "approvals/proofs/council_evidence.hpp"

namespace meshledger::approvals {

/// A signed approval that a policy takes.
struct SignedApproval {
  Time time;
  bool is_machine = false;
};

/// By the name that the policy has for each key.
using Approvers = std::map<AgentId, SignedApproval>;

/// The name as people are shown it, which says so if it is a machine's.
std::string label_of(const AgentId& name, const SignedApproval& signed_approval);

/// Refuses unless signed ballots alone ratified the council, and enough of them are from people
/// whose keys the policy pins, the proposer's aside. A machine can only meet a requirement.
Outcome<Approvers> approvers_of(const CouncilEvidence& evidence, const ApprovalPolicy& policy);

}  // namespace meshledger::approvals
