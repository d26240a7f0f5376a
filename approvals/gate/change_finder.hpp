#pragma once

#include <set>
#include <span>

#include "approvals/gate/evidence_source.hpp"
#include "approvals/policy/approval.hpp"
#include "platform/git/commits.hpp"

namespace meshledger::approvals {

/// First parents, newest first.
using Chain = std::span<const git::Commit>;

/// The commits of one change: so many first parents up to its last, whose patch is from `start`.
struct Extent {
  std::optional<git::CommitId> start;
  std::size_t commits = 1;
};

/// A council that may approve a change.
struct Match {
  ChangeCouncil change_council;
  Extent extent;
};

/// Finds where the change that ends at a commit begins. Git does not record that, so it is told by
/// a council, by a landing, or by which commits reach the target together.
///
/// In these functions, `known` holds the tips of the target, whose history needs no judging.
class ChangeFinder {
 public:
  /// Both must outlive the finder.
  ChangeFinder(const git::Commits& commits, const EvidenceSource& evidence_source)
      : commits_{commits}, evidence_source_{evidence_source} {}

  std::vector<Match> exact_matches(const git::Commit& commit) const;
  /// The councils on the same patch in other commits. With `may_regroup`, in any number of them.
  std::vector<Match> patch_matches(Chain chain, const git::CommitIds& known,
                                   bool may_regroup) const;
  /// Objects if the council's approval does not apply to the commits that end at `commit`.
  std::optional<Rejection> check_fit(const Match& match, const git::Commit& commit,
                                     const git::CommitIds& known) const;

  /// What a landing brought, if the chain's first commit is one's result. Otherwise the first
  /// `together` commits, as far as they lie above every landing.
  Extent arriving(Chain chain, const git::CommitIds& known, std::size_t together) const;
  /// The other extents that reviewers may have been given, shortest first. None of them reaches
  /// beyond a landing.
  std::vector<Extent> reviewable(Chain chain, const git::CommitIds& known) const;

  /// Whether the range from `start` to `commit` includes commits of the target. If it undid one of
  /// them, the two edits would cancel out in the patch that the voters saw.
  bool overlaps_target(const git::CommitIds& known, const git::CommitId& start,
                       const git::Commit& commit) const;

 private:
  /// For each length, the councils on the combined patch of that many commits up to `commit`.
  std::vector<Match> patch_matches(const git::Commit& commit, std::set<std::size_t> lengths) const;
  std::optional<Extent> landed(const git::Commit& commit) const;
  /// How many of the first `most` commits come before the next one that is a landing's result.
  std::size_t count_above_landings(Chain chain, std::size_t most) const;

  const git::Commits& commits_;
  const EvidenceSource& evidence_source_;
};

}  // namespace meshledger::approvals
