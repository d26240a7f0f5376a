#pragma once

#include <map>

#include "approvals/gate/evidence_source.hpp"

namespace meshledger::approvals {

/// A council that was opened, or ended, too late to count.
struct LaterCouncil {
  MessageId council;
  CouncilStatus status;
  /// When the council ended, or when it was opened if it is still open.
  Time time;
};

/// The evidence as it stood when some commits reached a branch. It remembers the later councils
/// that it has hidden.
class PastEvidenceSource final : public EvidenceSource {
 public:
  struct Moment {
    Time time;
    /// A council that found its commit already on this branch counts as later, whatever its time.
    std::string branch;
    /// The commits were not on the branch before this time, so `branch` is ignored for a council
    /// that opened earlier.
    Time absent_until;
  };

  /// `present` must outlive this object.
  PastEvidenceSource(const EvidenceSource& present, Moment moment)
      : present_{present}, moment_{std::move(moment)} {}

  LedgerId ledger() const override { return present_.ledger(); }
  std::vector<ChangeCouncil> on_commit(std::string_view commit) const override;
  std::vector<ChangeCouncil> on_patch(const Digest& patch) const override;
  Outcome<CouncilEvidence> council_evidence_of(const ChangeCouncil& change_council) const override;
  std::vector<CouncilEvidence> reviews_on(const Digest& patch) const override;
  TestRuns test_runs_on(std::string_view tree) const override;
  LandingMoves landings_at(std::string_view commit) const override;

  /// The latest time at which a council was opened or tests were run, of those returned so far.
  /// Only these two can take an approval away.
  std::optional<Time> newest() const { return newest_; }
  /// Oldest first.
  std::vector<LaterCouncil> later_councils() const;

 private:
  bool is_later(const Change& change, Time opened_at) const;
  std::vector<ChangeCouncil> timely_among(std::vector<ChangeCouncil> change_councils) const;

  const EvidenceSource& present_;
  Moment moment_;
  mutable std::optional<Time> newest_;
  mutable std::map<Position, ChangeCouncil> kept_back_;
};

}  // namespace meshledger::approvals
