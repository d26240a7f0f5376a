#pragma once

#include "approvals/gate/gate.hpp"
#include "platform/os/reporting.hpp"

namespace meshledger::approvals {

struct AuditScope {
  std::string revision;
  /// The period includes `from` and excludes `to`. It is an unbroken stretch of history, so it also
  /// has the commits that follow one of its own and claim an earlier date, or lie between two.
  Time from;
  Time to;
};

/// Judges the first-parent commits of a period, each by the evidence that stood when it arrived.
/// Where that moment is known only roughly, a commit is approved if the gate would have passed it
/// at any time at which it may have arrived.
GateDecisions audit(const AuditScope& scope, const git::Commits& commits,
                    const EvidenceSource& evidence_source, const PolicyFile& policy,
                    const Progress& progress);

}  // namespace meshledger::approvals
