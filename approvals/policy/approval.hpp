#pragma once

#include <map>

#include "approvals/policy/policy.hpp"
#include "approvals/proofs/council_evidence.hpp"

namespace meshledger::approvals {

/// A signed approval that counts under a policy.
struct SignedApproval {
  Time time;
  bool is_machine = false;
  Signer key{};
};

/// Keyed by the name that the policy gives to the ballot's key.
using Approvers = std::map<AgentId, SignedApproval>;

/// The name to display, which marks a machine as one.
std::string label_of(const AgentId& name, const SignedApproval& signed_approval);

/// Why a change is not approved.
struct Rejection {
  /// A clause that can follow a colon.
  std::string reason;
  /// What to do about it, in whole sentences.
  std::string remedy;
};

/// Joins a further reason, if there is one, to those that `all` has so far.
void add_to(std::optional<Rejection>& all, std::optional<Rejection> further);

struct Verdict {
  /// Empty if there is a rejection.
  Approvers approvers{};
  std::optional<Rejection> rejection{};

  static Verdict against(std::string reason, std::string remedy) {
    return {.rejection = Rejection{.reason = std::move(reason), .remedy = std::move(remedy)}};
  }
};

/// Says why the policy would not count an approval by `voter` with `key`, in a clause.
std::optional<std::string> why_not_counted(const ApprovalPolicy& policy, const CouncilOpened& terms,
                                           const AgentId& voter, const Signer& key, bool is_person);

/// A council satisfies a policy if its signed ballots alone ratified it, and enough of them are
/// from people whose keys the policy lists. The proposer's ballot does not count. A machine's
/// ballot counts only for `required`.
Verdict judge_council(const CouncilEvidence& evidence, const ApprovalPolicy& policy);

}  // namespace meshledger::approvals
