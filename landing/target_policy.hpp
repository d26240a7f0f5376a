#pragma once

#include <optional>

#include "approvals/gate/gate.hpp"
#include "mesh/councils/rules.hpp"

namespace meshledger::landing {

/// The policy that a target has at its tip.
class TargetPolicy {
 public:
  /// Nothing if there is none. Throws std::invalid_argument if it has a mistake.
  static std::optional<TargetPolicy> at(const git::Commits& commits, const git::CommitId& tip);

  const approvals::ApprovalPolicy& terms() const { return terms_; }
  bool needs_people() const { return terms().needed > 0 || !terms().required.empty(); }

  /// What the gate has against moving the target from `onto` to `result`.
  std::optional<approvals::Rejection> check(const git::Commits& commits, const eventlog::Log& log,
                                            const Environment& environment,
                                            const git::CommitId& onto,
                                            const git::CommitId& result) const;
  /// The same, but of people's approval alone.
  std::optional<approvals::Rejection> check_approval(const git::Commits& commits,
                                                     const eventlog::Log& log,
                                                     const git::CommitId& onto,
                                                     const git::CommitId& result) const;

  /// Gives the council the voters and the quorum with which ratifying it satisfies the policy.
  void seat(mesh::OpenCouncil& council, const mesh::History& history) const;

 private:
  explicit TargetPolicy(approvals::ApprovalPolicy terms) : terms_{std::move(terms)} {}

  approvals::ApprovalPolicy terms_;
};

}  // namespace meshledger::landing
