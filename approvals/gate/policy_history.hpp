#pragma once

#include <map>
#include <optional>

#include "approvals/gate/gate.hpp"

namespace meshledger::approvals {

struct PolicyVersion {
  PolicyFile file;
  /// The commit that wrote it. Absent if it is not from the branch's history.
  std::optional<git::CommitId> commit{};
};

/// The versions of the policy along a branch's first parents. They are read when first needed.
class PolicyHistory {
 public:
  /// Has only `policy`, for every commit. `commits` must outlive the history.
  PolicyHistory(const git::Commits& commits, PolicyFile policy)
      : commits_{commits}, fallback_{.file = std::move(policy)} {}

  /// Takes the versions that `chain`, a whole branch, has. If none is valid, nothing changes.
  void follow(Chain chain);

  /// The version in force on top of the chain's commit at `depth`. Deleting or breaking the file
  /// leaves the last valid version in force, and the first one also governs what comes before it.
  const PolicyVersion& at(std::size_t depth) const;
  /// The version in any commit. Null if it has no valid one.
  const PolicyVersion* in(const git::CommitId& commit) const;

 private:
  const git::Commits& commits_;
  PolicyVersion fallback_;
  /// The commits that edit the file, by their depth in the chain.
  std::map<std::size_t, git::CommitId> edits_;
  mutable std::map<git::CommitId, std::optional<PolicyVersion>> versions_;
};

}  // namespace meshledger::approvals
