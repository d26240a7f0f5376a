#pragma once

#include <span>
#include <vector>

#include "approvals/policy/approval.hpp"
#include "settings/project.hpp"

/// What a policy asks for besides people's approval: tests, and reviews by agents.
namespace meshledger::approvals {

/// Oldest first.
using TestRuns = std::vector<mesh::Fact<TestsRan>>;

/// What makes a test run count.
struct TestStandard {
  const ApprovalPolicy& policy;
  LedgerId ledger;
  /// Is trusted unless the policy has a `ledger_key`.
  std::optional<PublicKey> own_key;
  /// The versions of the project's file whose commands count. None may be the change's own.
  std::vector<settings::Project> projects{};

  /// Whether the run's seal is valid, and by the ledger's key or by one of the policy's machines.
  bool trusts(const TestsRan& run) const;
};

struct TestVerdict {
  /// The runs that decided, each with only the results that did.
  TestRuns runs{};
  std::optional<Rejection> rejection{};
};

/// `runs` are those on the tree of `commit`. Each of the policy's tests is decided by its latest
/// trusted run with the right command. Any other run is evidence neither for nor against.
TestVerdict judge_tests(const TestRuns& runs, const TestStandard& standard,
                        std::string_view commit);

/// An agent's signed verdict on a patch.
struct Review {
  MessageId council;
  AgentId reviewer;
  bool approves = false;
  Time time;
};

using Reviews = std::vector<Review>;

/// Each agent's last signed ballot in these review councils, which are on one patch and oldest
/// first. Leaves out whoever proposed that patch, in one of them or as `proposer`.
Reviews reviews_in(std::span<const CouncilEvidence> councils,
                   const std::optional<AgentId>& proposer);

std::size_t count_approving(const Reviews& reviews);
std::optional<Rejection> judge_reviews(const Reviews& reviews, const ApprovalPolicy& policy,
                                       std::string_view commit);

}  // namespace meshledger::approvals
