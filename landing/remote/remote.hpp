#pragma once

#include <optional>
#include <string>

#include "platform/git/refs.hpp"
#include "platform/git/remote.hpp"
#include "schema/refusal.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::landing {

/// The remote that `git push` would choose for a target. Whatever reaches it throws git::GitError.
class Remote {
 public:
  /// Throws if the repository has no remote.
  Remote(const Path& directory, const Environment& environment, std::string target);

  const std::string& name() const { return remote_.name(); }

  /// Refuses if a push would be rejected, because the remote has commits that `tip` lacks.
  std::optional<Refusal> check_pushable(const git::CommitId& tip) const;
  /// To the target, and never by force.
  void push(const git::CommitId& commit) const;

  /// The tip of the remote's branch, which the repository then has. Nothing if there is no such
  /// branch.
  std::optional<git::CommitId> fetch(const std::string& branch) const;
  /// The same for the target. Throws std::runtime_error if the remote lacks it.
  git::CommitId fetch_target() const;
  /// Fails unless the remote's branch is still at `before`, or is still absent.
  void replace(const std::string& branch, const std::optional<git::CommitId>& before,
               const git::CommitId& commit) const;

 private:
  git::Git git_;
  git::Remote remote_;
  std::string target_;
};

/// The target as the remote has it now, which is what a pull request is merged into.
workers::Target remote_target_of(const Path& directory, const Environment& environment);

}  // namespace meshledger::landing
