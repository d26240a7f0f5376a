#pragma once

#include <map>

#include "approvals/gate/archive.hpp"

namespace meshledger::approvals {

/// A council that was opened, or settled, too late to count.
struct LaterCouncil {
  MessageId council;
  CouncilStatus status;
  /// When it was settled, or if it is open, when it was opened.
  Time time;
};

/// An archive as it stood when some commits reached a branch. It remembers what it kept back.
class PastArchive final : public Archive {
 public:
  struct Moment {
    Time time;
    /// A council that found its commit on this branch already is later, whatever the time says.
    std::string branch;
    /// Unless it was opened before this, when the commits are known not to have been there.
    Time absent_until;
  };

  /// `present` must outlive the archive.
  PastArchive(const Archive& present, Moment moment)
      : present_{present}, moment_{std::move(moment)} {}

  std::vector<Motion> on_commit(std::string_view commit) const override;
  std::vector<Motion> on_patch(const Digest& patch) const override;
  Outcome<Dossier> dossier_of(const Motion& motion) const override;

  /// Of the councils that it has given out.
  std::optional<Time> newest_opening() const { return newest_opening_; }
  /// Oldest first.
  std::vector<LaterCouncil> later_councils() const;

 private:
  bool is_later(const Motion& motion) const;
  std::vector<Motion> timely_among(std::vector<Motion> motions) const;

  const Archive& present_;
  Moment moment_;
  mutable std::optional<Time> newest_opening_;
  mutable std::map<Position, Motion> kept_back_;
};

}  // namespace meshledger::approvals
