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
  /// Where it lies in the repository, with and without following links. A change that edits it
  /// must also satisfy it as it was before.
  std::set<Path> tracked_as;

  /// Those, and the usual one, for a policy that was read from a pipe.
  std::set<Path> possible_paths() const {
    auto paths = tracked_as;
    paths.emplace(".meshledger/policy.yaml");
    return paths;
  }
};

/// A council that vouches for some commits.
struct Approval {
  /// How the commits stand to those that the council was on.
  enum class Fit : std::uint8_t { exact, rebased, squashed };

  ChangeCouncil change_council;
  Fit fit;
  Approvers approvers;
};

/// On a run of first-parent commits, which stand or fall together.
struct GateDecision {
  /// Newest first.
  std::vector<git::Commit> commits{};
  /// Theirs, and those of what they merge in.
  std::vector<Approval> approvals{};
  /// It is a merge that adds nothing of its own.
  bool is_plain_merge = false;
  /// Absent when they are approved, or need not be.
  std::optional<std::string> objection{};

  /// These three are an audit's.
  bool is_before_policy = false;
  std::optional<Time> arrived_by{};
  std::vector<LaterCouncil> later{};
};

using GateDecisions = std::vector<GateDecision>;

/// Judges commits by the latest council on each change. Whatever a change rests on is judged too,
/// down to what is known, so nothing gets in beside an approved patch. A council lets its change in
/// once.
class Gate {
 public:
  /// First parents, newest first.
  using Chain = std::span<const git::Commit>;

  /// All three must outlive the gate.
  Gate(const git::Commits& commits, const CouncilSource& council_source, const PolicyFile& policy)
      : commits_{commits}, council_source_{council_source}, policy_{policy} {}

  /// On all that `tip` adds to `base`, or else on the change that ends in `tip`.
  GateDecisions judge_range(const git::CommitId& tip, const git::CommitId& base) const;
  /// On the change that ends in the chain's first commit, which is to join what is `known`.
  GateDecision judge_first(Chain chain, const git::CommitIds& known) const;

 private:
  /// A council that may vouch for the commits after `start`.
  struct Match {
    ChangeCouncil change_council;
    std::optional<git::CommitId> start;
    std::size_t commits;
  };

  GateDecisions judge_chain(Chain chain, const git::CommitIds& known) const;
  GateDecision judge_by(const Match& match, Chain chain, const git::CommitIds& known) const;
  void take_in(GateDecision& decision, const git::CommitId& side, git::CommitIds known,
               const std::optional<git::CommitId>& main) const;

  std::vector<Match> exact_matches(const git::Commit& commit) const;
  std::vector<Match> patch_matches(Chain chain, const git::CommitIds& known) const;
  /// Of the patches that the last so many commits make together.
  std::vector<Match> patch_matches(const git::Commit& commit, std::set<std::size_t> lengths) const;

  Outcome<Approvers> approvers_of(const Match& match, const git::Commit& commit,
                                  const git::CommitIds& known) const;
  /// Why its approval is of no use to the commits that end in `commit`, if it is not.
  std::optional<std::string> check_fit(const Match& match, const git::Commit& commit,
                                       const git::CommitIds& known) const;
  /// Whether a patch from `start` would not show it if `commit` undid something of `known`.
  bool is_blind_to(const git::CommitIds& known, const git::CommitId& start,
                   const git::Commit& commit) const;

  const git::Commits& commits_;
  const CouncilSource& council_source_;
  const PolicyFile& policy_;
};

bool are_approved(const GateDecisions& decisions);

}  // namespace meshledger::approvals
