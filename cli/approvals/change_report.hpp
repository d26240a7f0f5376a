#pragma once

#include <optional>
#include <string>

#include "approvals/gate/evidence_source.hpp"
#include "cli/output/style.hpp"
#include "eventlog/snapshot.hpp"
#include "platform/git/commits.hpp"

namespace meshledger::cli {

/// What a voter should know of a change besides its patch. It comes from git and from signed
/// events, and never from the proposal's text, which the author may have written. All of it is safe
/// to print.
class ChangeReport {
 public:
  /// Reads the policy and the project's file from the target of the repository at `checkout`.
  ChangeReport(const Path& checkout, const Environment& environment, CouncilOpened terms,
               Change change);

  /// The tests' results and what the failed ones printed, the reviewers' findings, and last the
  /// flagged files.
  std::string text(const Style& style, const eventlog::Snapshot& log,
                   const std::optional<PublicKey>& own_key) const;
  /// The same from published proofs, which have no output and no findings.
  std::string text(const Style& style, const approvals::EvidenceSource& published) const;

  /// Says why the gate would not count this voter's approval, in a clause.
  std::optional<std::string> why_not_counted(const mesh::History& history,
                                             const ApproverEnrolled& voter) const;
  /// The same as far as the policy alone can tell.
  std::optional<std::string> why_not_counted(const ApproverEnrolled& voter) const;

 private:
  void read_target(const git::Commits& commits, const Path& checkout,
                   const Environment& environment);
  /// A voter is told of all the project's tests, whichever of them the policy asks for.
  approvals::TestVerdict judge_tests_on(const std::string& tree,
                                        const approvals::EvidenceSource& source,
                                        const std::optional<PublicKey>& own_key) const;
  std::string reviews_and_warnings(const Style& style,
                                   const approvals::EvidenceSource& source) const;

  CouncilOpened terms_;
  Change change_;
  std::optional<settings::Project> project_;
  std::optional<approvals::ApprovalPolicy> policy_;
  /// The tree that merging the change into the target gives, unless they conflict.
  std::optional<std::string> merged_tree_;
  /// The flagged files, and whatever could not be read.
  std::string warnings_;
};

}  // namespace meshledger::cli
