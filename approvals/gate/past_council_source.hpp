#pragma once

#include <map>

#include "approvals/gate/council_source.hpp"

namespace meshledger::approvals {

/// A council that was opened, or ended, too late to count.
struct LaterCouncil {
  MessageId council;
  CouncilStatus status;
  /// When the council ended, or when it was opened if it is still open.
  Time time;
};

/// The councils as they stood when some commits reached a branch. It remembers the later councils
/// that it has hidden.
class PastCouncilSource final : public CouncilSource {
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
  PastCouncilSource(const CouncilSource& present, Moment moment)
      : present_{present}, moment_{std::move(moment)} {}

  std::vector<ChangeCouncil> on_commit(std::string_view commit) const override;
  std::vector<ChangeCouncil> on_patch(const Digest& patch) const override;
  Outcome<CouncilEvidence> council_evidence_of(const ChangeCouncil& change_council) const override;

  /// The latest opening time among the councils that were returned so far.
  std::optional<Time> newest_opening() const { return newest_opening_; }
  /// Oldest first.
  std::vector<LaterCouncil> later_councils() const;

 private:
  bool is_later(const ChangeCouncil& change_council) const;
  std::vector<ChangeCouncil> timely_among(std::vector<ChangeCouncil> change_councils) const;

  const CouncilSource& present_;
  Moment moment_;
  mutable std::optional<Time> newest_opening_;
  mutable std::map<Position, ChangeCouncil> kept_back_;
};

}  // namespace meshledger::approvals
