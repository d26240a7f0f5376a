#pragma once

#include <optional>
#include <set>
#include <string>

#include "approvals/checkpoints/known_checkpoints.hpp"
#include "inspect/verify/report.hpp"

namespace meshledger::inspect {

/// A checkpoint that was kept elsewhere, and the key that is trusted to have signed it.
struct TrustedCheckpoint {
  std::string note;
  approvals::VerifierKey key;
};

/// Holds a log to the checkpoint that the caller brings, or else to all that were found.
class CheckpointAudit {
 public:
  /// `report` must outlive the audit.
  CheckpointAudit(const TrustedCheckpoint& trusted, Report& report);
  CheckpointAudit(approvals::KnownCheckpoints known, Report& report);

  /// Where the audit of the log is to note its roots.
  std::set<Position> ends() const;
  /// Adds to the facts of that audit how far the log is proven complete.
  void judge(LogFacts& facts) const;

 private:
  using Place = approvals::KnownCheckpoints::Place;

  void judge(const Place& place, LogFacts& facts) const;
  void report_contradiction(const Place& place, const approvals::TreeHead& head,
                            const LogFacts& facts) const;
  void check_test_keys(const LogFacts& facts) const;

  approvals::KnownCheckpoints known_;
  /// Of the checkpoint that the caller brings.
  std::optional<std::string> given_origin_;
  Report& report_;
};

}  // namespace meshledger::inspect
