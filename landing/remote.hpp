#pragma once

#include <optional>
#include <string>

#include "platform/git/refs.hpp"
#include "schema/refusal.hpp"

namespace meshledger::landing {

/// The branch of the target's name, on the remote that `git push` would choose for it.
class Remote {
 public:
  /// Throws if the repository has no remote.
  Remote(const Path& directory, const Environment& environment, std::string branch);

  /// Refuses if a push would be rejected, because the remote has commits that `tip` lacks.
  std::optional<Refusal> check_pushable(const git::CommitId& tip) const;
  /// Never by force. Throws git::GitError.
  void push(const git::CommitId& commit) const;

 private:
  std::string ref() const { return "refs/heads/" + branch_; }

  git::Git git_;
  std::string branch_;
  std::string name_;
};

}  // namespace meshledger::landing
