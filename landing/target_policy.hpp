#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "approvals/gate/gate.hpp"
#include "mesh/councils/rules.hpp"

namespace meshledger::landing {

/// The policy that a target has at its tip. The gate holds a change that edits it to both versions,
/// and so does this.
class TargetPolicy {
 public:
  /// Nothing if there is none. Throws std::invalid_argument if it has a mistake, which it says is
  /// one of `owner`.
  static std::optional<TargetPolicy> at(const git::Commits& commits, const git::CommitId& tip,
                                        std::string_view owner = "the target");

  /// Notes which files the change touches on its way into the target's `tip`. The policy's `paths`
  /// count from then on, for all that follows.
  void apply_to(const Change& change, const git::Commits& commits, const git::CommitId& tip);
  /// If that change edits the policy, adds the version in `commit`. Throws as `at` does.
  void add_version_at(const git::Commits& commits, const git::CommitId& commit);

  /// Whether a person sees the change before it lands.
  bool needs_person() const;
  /// Of whichever changes need approval.
  bool takes_only_approved_commits() const;
  std::size_t agent_reviews() const;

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
  /// Pins the SSH keys and passkeys that the policy lists for the council's voters.
  void pin_keys(mesh::OpenCouncil& council, const mesh::History& history) const;

 private:
  explicit TargetPolicy(approvals::ApprovalPolicy terms) : versions_{std::move(terms)} {}

  const approvals::ApprovalPolicy& present() const { return versions_.front(); }
  /// What the present version, and the one that the change leaves behind, ask of the change.
  approvals::ApprovalPolicy demands() const { return present().for_files(files_); }
  approvals::ApprovalPolicy next_demands() const { return versions_.back().for_files(files_); }

  std::vector<approvals::ApprovalPolicy> versions_;
  git::Commits::Files files_;
};

}  // namespace meshledger::landing
