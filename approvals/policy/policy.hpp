#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "approvals/checkpoints/checkpoint.hpp"
#include "approvals/policy/path_pattern.hpp"

namespace meshledger::approvals {

/// What a policy asks, beyond its usual, of a change that touches certain files.
struct PathRule {
  std::vector<PathPattern> match{};
  /// These are as the policy's own.
  std::size_t needed = 0;
  std::set<AgentId> required{};
  std::vector<std::string> tests{};
  std::size_t agent_reviews = 0;
  bool needs_presence = false;

  bool needs_council() const { return needed > 0 || !required.empty(); }
};

/// Why a rule applies to a change.
struct PathMatch {
  std::string pattern;
  /// A file that the pattern covers, or else the policy's own file.
  std::string file;
  bool edits_policy = false;
};

/// A clause, as in "the policy's rule for auth/** covers auth/login.js".
std::string describe(const PathMatch& match);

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
  /// Whether a person's ballot counts only if it shows a touch, or a passkey's verification.
  bool needs_presence = false;
  /// The key that proofs and test runs are checked with.
  std::optional<VerifierKey> ledger_key{};
  /// The fields above know nothing of these rules, until `for_files` applies them.
  std::vector<PathRule> paths{};
  /// One for each rule that `for_files` has applied.
  std::vector<PathMatch> matches{};

  /// Throws std::invalid_argument, with the line and the cause. An unknown key is an error.
  static ApprovalPolicy parse(const std::string& yaml);
  /// An approver's entry, which goes under `approvers:` or `machines:`.
  static std::string entry_for(const ApproverEnrolled& approver);

  /// The policy for a change to these files: it has no `paths`, and asks for the most that any
  /// matching rule does. Every rule matches the policy's own file, or else it could be struck out
  /// by fewer people than it asks for.
  ApprovalPolicy for_files(std::span<const std::string> files) const;

  /// Whether approvers must vote on every change.
  bool needs_council() const { return needed > 0 || !required.empty(); }
  /// Whether they must on some.
  bool may_need_council() const;
  bool has_checks() const { return !tests.empty() || agent_reviews > 0; }

  /// False if the policy needs presence, and this is a person's key that cannot show it.
  bool can_count(const ApproverEnrolled& approver) const;

  /// Nothing if the policy does not list `key`.
  std::optional<ApproverEnrolled> holder_of(const Signer& key) const;
};

}  // namespace meshledger::approvals
