#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "approvals/checkpoints/checkpoint.hpp"

namespace meshledger::approvals {

/// What a repository asks of a change: whose approval, which tests and how many reviews.
/// docs/guides/approvals.md specifies the file.
struct ApprovalPolicy {
  /// Where a repository usually keeps it.
  static constexpr std::string_view path = ".meshledger/policy.yaml";

  /// People and machines. A name may have several keys, and counts once.
  std::vector<ApproverEnrolled> approvers{};
  /// How many people must approve. Machines do not count.
  std::size_t needed = 1;
  std::set<AgentId> required{};
  /// The project's tests that must have passed, by name.
  std::vector<std::string> tests{};
  /// How many reviewing agents must have approved.
  std::size_t agent_reviews = 0;
  bool allows_rebase_and_squash = false;
  /// The key that proofs and test runs are checked with.
  std::optional<VerifierKey> ledger_key{};

  /// Throws std::invalid_argument, with the line and the cause. An unknown key is an error.
  static ApprovalPolicy parse(const std::string& yaml);
  /// An approver's entry, which goes under `approvers:` or `machines:`.
  static std::string entry_for(const ApproverEnrolled& approver);

  /// Whether approvers must vote. If not, the policy has checks.
  bool needs_council() const { return needed > 0 || !required.empty(); }
  bool has_checks() const { return !tests.empty() || agent_reviews > 0; }

  /// Nothing if the policy does not list `key`.
  std::optional<ApproverEnrolled> holder_of(const Signer& key) const;
};

}  // namespace meshledger::approvals
