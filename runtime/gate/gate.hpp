#pragma once

#include <cstdint>
#include <set>
#include <span>

#include "eventlog/reporting.hpp"
#include "inspect/approvals/approval.hpp"
#include "inspect/approvals/archive.hpp"
#include "runtime/git/commits.hpp"

namespace meshledger::runtime {

struct PolicyFile {
  inspect::ApprovalPolicy policy;
  /// Where it lies in the repository, with and without following links. A change that edits it
  /// must also satisfy it as it was before.
  std::set<Path> tracked_as;
};

/// A council that vouches for some commits.
struct Approval {
  /// How the commits stand to those that the council was on.
  enum class Fit : std::uint8_t { exact, rebased, squashed };

  inspect::Motion motion;
  Fit fit;
  inspect::Approvers approvers;
};

/// On a run of first-parent commits, which stand or fall together.
struct Ruling {
  /// Newest first.
  std::vector<Commit> commits{};
  /// Theirs, and those of what they merge in.
  std::vector<Approval> approvals{};
  /// It is a merge that adds nothing of its own.
  bool is_plain_merge = false;
  /// Absent exactly when they are approved.
  std::optional<std::string> objection{};
};

using Rulings = std::vector<Ruling>;

/// Judges commits by the latest council on each change. Whatever a change rests on is judged too,
/// down to what is known, so nothing gets in beside an approved patch.
class Gate {
 public:
  /// All three must outlive the gate.
  Gate(const Commits& commits, const inspect::Archive& archive, const PolicyFile& policy)
      : commits_{commits}, archive_{archive}, policy_{policy} {}

  /// On the change that ends in `commit`, whatever came before it.
  Ruling judge(const CommitId& commit) const;
  /// On all that `tip` adds to `base`, or else on `tip` itself.
  Rulings judge_range(const CommitId& tip, const CommitId& base) const;
  /// On the first-parent commits of a period, which includes `from` and excludes `to`. One that
  /// came after a commit of the period is in it too, if it is dated earlier or lies between two.
  Rulings judge_period(const CommitId& tip, Time from, Time to, const Progress& progress) const;

 private:
  using Chain = std::span<const Commit>;

  /// A council that may vouch for the commits after `start`.
  struct Match {
    inspect::Motion motion;
    std::optional<CommitId> start;
    std::size_t commits;
  };

  Rulings judge_chain(Chain chain, const CommitIds& known, const Progress& progress) const;
  Ruling judge_first(Chain chain, const CommitIds& known) const;
  Ruling judge_by(const Match& match, Chain chain, const CommitIds& known) const;
  void take_in(Ruling& ruling, const CommitId& side, CommitIds known,
               const std::optional<CommitId>& main) const;

  std::vector<Match> exact_matches(const Commit& commit) const;
  std::vector<Match> patch_matches(Chain chain, const CommitIds& known) const;
  /// Of the patches that the last so many commits make together.
  std::vector<Match> patch_matches(const Commit& commit, std::set<std::size_t> lengths) const;

  Outcome<inspect::Approvers> approvers_of(const Match& match, const Commit& commit,
                                           const CommitIds& known) const;
  /// Whether a patch from `start` would not show it if `commit` undid something of `known`.
  bool is_blind_to(const CommitIds& known, const CommitId& start, const Commit& commit) const;

  const Commits& commits_;
  const inspect::Archive& archive_;
  const PolicyFile& policy_;
};

bool are_approved(const Rulings& rulings);

}  // namespace meshledger::runtime
