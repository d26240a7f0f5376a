#pragma once

#include <cstdint>
#include <set>
#include <span>

#include "approvals/gate/past_council_source.hpp"
#include "approvals/policy/approval.hpp"
#include "platform/git/commits.hpp"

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
    paths.emplace(".meshledger/policy.yaml");
    return paths;
  }
};

/// A council that approves some commits.
struct Approval {
  /// How those commits relate to the commits that the council voted on.
  enum class Fit : std::uint8_t { exact, rebased, squashed };

  ChangeCouncil change_council;
  Fit fit;
  Approvers approvers;
};

/// The decision on consecutive first-parent commits, which pass or fail together.
struct GateDecision {
  /// Newest first.
  std::vector<git::Commit> commits{};
  /// The approvals of these commits, and of the commits that they merge in.
  std::vector<Approval> approvals{};
  /// The commit is a merge of two parents with no edits of its own.
  bool is_plain_merge = false;
  /// Absent if the commits are approved, or need no approval.
  std::optional<Rejection> rejection{};

  /// Only an audit sets these three.
  bool is_before_policy = false;
  std::optional<Time> arrived_by{};
  std::vector<LaterCouncil> later{};
};

using GateDecisions = std::vector<GateDecision>;

/// Judges commits by the latest council on each change. The commits that a change builds on or
/// merges in are judged too, so that nothing enters beside an approved patch. One approval lets a
/// change in once.
///
/// In these functions, `known` holds the tips of the target, whose history needs no judging.
class Gate {
 public:
  /// First parents, newest first.
  using Chain = std::span<const git::Commit>;

  /// All three must outlive the gate.
  Gate(const git::Commits& commits, const CouncilSource& council_source, const PolicyFile& policy)
      : commits_{commits}, council_source_{council_source}, policy_{policy} {}

  /// Judges every commit that `tip` adds to `base`. If it adds none, judges the change that ends at
  /// `tip`.
  GateDecisions judge_range(const git::CommitId& tip, const git::CommitId& base) const;
  /// Judges the change that ends at the chain's first commit.
  GateDecision judge_first(Chain chain, const git::CommitIds& known) const;

 private:
  /// A council that may approve the commits after `start`.
  struct Match {
    ChangeCouncil change_council;
    std::optional<git::CommitId> start;
    std::size_t commits;
  };

  GateDecisions judge_chain(Chain chain, const git::CommitIds& known) const;
  GateDecision judge_by(const Match& match, Chain chain, const git::CommitIds& known) const;
  /// Adds the approvals of the commits that `side` brings into `main`, or the first rejection.
  void judge_merged_commits(GateDecision& decision, const git::CommitId& side, git::CommitIds known,
                            const std::optional<git::CommitId>& main) const;

  std::vector<Match> exact_matches(const git::Commit& commit) const;
  std::vector<Match> patch_matches(Chain chain, const git::CommitIds& known) const;
  /// For each length, the councils on the combined patch of that many commits up to `commit`.
  std::vector<Match> patch_matches(const git::Commit& commit, std::set<std::size_t> lengths) const;

  Verdict judge_match(const Match& match, const git::Commit& commit,
                      const git::CommitIds& known) const;
  /// Objects if the council's approval does not apply to the commits that end at `commit`.
  std::optional<Rejection> check_fit(const Match& match, const git::Commit& commit,
                                     const git::CommitIds& known) const;
  /// Whether the range from `start` to `commit` includes commits of the target. If it undid one of
  /// them, the two edits would cancel out in the patch that the voters saw.
  bool overlaps_target(const git::CommitIds& known, const git::CommitId& start,
                       const git::Commit& commit) const;

  const git::Commits& commits_;
  const CouncilSource& council_source_;
  const PolicyFile& policy_;
};

bool are_approved(const GateDecisions& decisions);

}  // namespace meshledger::approvals
