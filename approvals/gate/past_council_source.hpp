#pragma once

#include <map>

#include "approvals/gate/council_source.hpp"

namespace meshledger::approvals {

/// A council that was opened, or settled, too late to count.
struct LaterCouncil {
  MessageId council;
  CouncilStatus status;
  /// When it was settled, or if it is open, when it was opened.
  Time time;
};

/// An archive as it stood when some commits reached a branch. It remembers what it kept back.
class PastCouncilSource final : public CouncilSource {
 public:
  struct Moment {
    Time time;
    /// A council that found its commit on this branch already is later, whatever the time says.
    std::string branch;
    /// Unless it was opened before this, when the commits are known not to have been there.
    Time absent_until;
  };

  /// `present` must outlive the archive.
  PastCouncilSource(const CouncilSource& present, Moment moment)
      : present_{present}, moment_{std::move(moment)} {}

  std::vector<ChangeCouncil> on_commit(std::string_view commit) const override;
  std::vector<ChangeCouncil> on_patch(const Digest& patch) const override;
  Outcome<CouncilEvidence> council_evidence_of(const ChangeCouncil& change_council) const override;

  /// Of the councils that it has given out.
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
