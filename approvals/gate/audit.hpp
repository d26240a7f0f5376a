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
  /// Each commit is judged by the policy that its parent has. The policy that is given then serves
  /// only a branch that has never had one.
  bool follows_policy = false;
};

/// Judges the first-parent commits of a period, each by the evidence that stood when it arrived.
/// Where that moment is known only roughly, a commit is approved if the gate would have passed it
/// at any time at which it may have arrived.
GateDecisions audit(const AuditScope& scope, const git::Commits& commits,
                    const EvidenceSource& evidence_source, const PolicyFile& policy,
                    const Progress& progress);

/// Judges the first-parent commits that came after the first policy, each by its parent's policy.
/// Unlike an audit it goes by today's evidence, so a later council or test run counts.
GateDecisions judge_since_policy(const git::CommitId& tip, const git::Commits& commits,
                                 const EvidenceSource& evidence_source, const PolicyFile& policy);

/// Judges one commit by the policy that the branch had when the commit arrived. For one of the
/// branch's first parents, that is the change which ends there. For any other commit it is all that
/// the branch lacked of it before it was merged, or still lacks. `policy` is the branch's own.
GateDecisions audit_commit(const git::CommitId& commit, const std::string& branch,
                           const git::Commits& commits, const EvidenceSource& evidence_source,
                           const PolicyFile& policy);

}  // namespace meshledger::approvals
