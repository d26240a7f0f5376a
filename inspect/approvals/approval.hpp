#pragma once

#include <map>

#include "inspect/approvals/policy.hpp"
#include "inspect/proofs/dossier.hpp"

namespace meshledger::inspect {

/// When each approved, by the name that the policy has for their key.
using Approvers = std::map<AgentId, Time>;

/// Refuses unless signed ballots alone ratified the council, and enough of them are from keys that
/// the policy pins, the proposer's aside.
Outcome<Approvers> approvers_of(const Dossier& dossier, const ApprovalPolicy& policy);

}  // namespace meshledger::inspect
