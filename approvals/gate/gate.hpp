#pragma once

#include <array>
#include <cstdint>
#include <set>

#include "approvals/gate/change_finder.hpp"
#include "approvals/gate/past_evidence_source.hpp"
#include "approvals/policy/checks.hpp"

namespace meshledger::approvals {

struct PolicyFile {
  ApprovalPolicy policy;
  /// The file's paths in the repository, with and without following links. A change that edits the
  /// policy must also satisfy the previous version.
  std::set<Path> tracked_as;
  /// This machine's key of the ledger, whose test runs count unless the policy has a `ledger_key`.
  std::optional<PublicKey> own_key{};

  /// Adds the usual path, because a policy that was read from a pipe has no path of its own.
  std::set<Path> possible_paths() const {
    auto paths = tracked_as;
    paths.emplace(ApprovalPolicy::path);
    return paths;
  }
};

/// A council that approves some commits.
struct Approval {
  /// How those commits relate to the commits that the council voted on.
  enum class Fit : std::uint8_t { exact, rebased, squashed };

  friend std::string_view name_of(Fit fit) {
    constexpr std::array<std::string_view, 3> names{"exact", "rebased", "squashed"};
    return names.at(static_cast<std::size_t>(fit));
  }

  ChangeCouncil change_council;
  Fit fit;
  Approvers approvers;
};

/// The decision on consecutive first-parent commits, which pass or fail together.
struct GateDecision {
  /// Newest first.
  std::vector<git::Commit> commits{};
  /// Where their patch begins. Absent for a root commit.
  std::optional<git::CommitId> start{};
  /// The policy that judged them, with the rules for their files applied.
  ApprovalPolicy demands{};
  /// The approvals of these commits, and of the commits that they merge in.
  std::vector<Approval> approvals{};
  /// The agents' reviews of the same.
  Reviews reviews{};
  /// The test runs on the newest commit's tree, each with only the results that decided.
  TestRuns tests{};
  /// The commit is a merge of two parents with no edits of its own.
  bool is_plain_merge = false;
  /// Absent if the commits have all that the policy asks for.
  std::optional<Rejection> rejection{};

  /// Only an audit sets these four.
  bool is_before_policy = false;
  /// The commit that wrote the version of the policy that judged. Absent if one was given for all.
  std::optional<git::CommitId> policy_commit{};
  std::optional<Time> arrived_by{};
  std::vector<LaterCouncil> later{};
};

using GateDecisions = std::vector<GateDecision>;

/// Judges each change by the latest council on it, by the reviews of its patch, and by the tests on
/// its last commit's tree. The commits that a change builds on or merges in are judged too, so that
/// nothing enters beside an approved patch. One approval lets a change in once.
class Gate {
 public:
  /// All three must outlive the gate.
  Gate(const git::Commits& commits, const EvidenceSource& evidence_source, const PolicyFile& policy)
      : commits_{commits},
        evidence_source_{evidence_source},
        policy_{policy},
        finder_{commits, evidence_source} {}

  /// Judges every commit that `tip` adds to `base`. If it adds none, judges the change that ends at
  /// `tip`.
  GateDecisions judge_range(const git::CommitId& tip, const git::CommitId& base) const;
  /// Judges the change that ends at the first commit of a branch's history. The first `together`
  /// commits are known to have reached the branch at once.
  GateDecision judge_arrived(Chain chain, std::size_t together) const;
  /// What this gate's policy has against commits that another policy has passed. If those needed no
  /// council there, the decision gains the approvals that they have here.
  std::optional<Rejection> judge_again(GateDecision& decision) const {
    return judge_again(decision, {.chain = decision.commits});
  }

 private:
  /// Commits that have yet to be judged.
  struct Rest {
    Chain chain;
    /// The commits whose history needs no judging: the target's tip, and then the first parent of
    /// each merge that brings the chain in.
    git::CommitIds known{};
    /// The files that merging the chain into those changes, besides its own.
    git::Commits::Files carried{};
    /// How many of the chain's commits reach the target at once.
    std::size_t together = 1;
    /// The chain is a merge's side, whose trees the target never has. So it needs no tests.
    bool is_merged_in = false;
    /// The commit above had no council, so this one may well be inside the same change.
    bool is_below_rejection = false;
  };

  GateDecisions judge_all(Rest rest) const;
  /// Judges the change that ends at the chain's first commit.
  GateDecision judge_first(const Rest& rest) const;
  GateDecision judge_by_councils(const Rest& rest) const;
  GateDecision judge_by(const Match& match, const Rest& rest) const;
  GateDecision judge_plain_merge(const Rest& rest) const;
  /// The rejection of the chain's first commits, which need a council and have none.
  GateDecision lacking_council(const Rest& rest, std::size_t count) const;
  /// The latest council on a change that ends at the chain's first commit.
  std::optional<Match> council_on(const Rest& rest, bool is_plain_merge) const;

  // The next five are in path_gate.cpp.

  /// For a policy that asks for no people, or for them only on some paths.
  GateDecision judge_by_paths(const Rest& rest) const;
  GateDecision judge_without_council(const Extent& whole, const Rest& rest) const;
  /// How many of the first `most` commits come before the next that has a council or is a merge.
  std::size_t count_above_councils(const Rest& rest, std::size_t most) const;

  /// What the policy asks of the commits from `start` up to the chain's first.
  ApprovalPolicy demands_from(const std::optional<git::CommitId>& start, const Rest& rest) const;
  /// Adds `target` to the tips that `side` will be merged with.
  void aim_at(Rest& rest, const git::CommitId& target, const git::CommitId& side) const;

  /// A decision for the extent's commits, which is a rejection only for what they merge in.
  GateDecision covering(const Extent& extent, const Rest& rest, ApprovalPolicy demands) const;
  /// Adds the approvals of the commits that `side` brings into `main`, or the first rejection.
  void judge_merged_commits(GateDecision& decision, const git::CommitId& side, const Rest& rest,
                            const std::optional<git::CommitId>& main) const;
  Reviews reviews_of(const Digest& patch, const git::Commit& commit,
                     const std::optional<AgentId>& proposer) const;
  static void add_reviews(GateDecision& decision, const Reviews& reviews);
  void check_tests(GateDecision& decision, const Rest& rest) const;
  /// If the change edits the policy, judges it again by the version from before.
  void check_previous_policy(GateDecision& decision, const Rest& rest) const;
  std::optional<Rejection> judge_again(GateDecision& decision, Rest rest) const;
  std::optional<Rejection> judge_tests_again(const GateDecision& decision, const Rest& rest) const;

  const git::Commits& commits_;
  const EvidenceSource& evidence_source_;
  const PolicyFile& policy_;
  ChangeFinder finder_;
};

bool are_approved(const GateDecisions& decisions);

}  // namespace meshledger::approvals
