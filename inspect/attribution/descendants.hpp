#pragma once

#include <optional>
#include <set>

#include "platform/git/refs.hpp"

namespace meshledger::inspect {

/// The commits in which a change that brought one commit may end. The log knows a change by its
/// last commit, and a line may be from any of them.
class Descendants {
 public:
  /// Looks in HEAD and in the local branches.
  Descendants(const git::Git& git, const git::CommitId& commit);

  /// The commit itself, and then the oldest first.
  const git::CommitIds& nearest() const { return nearest_; }
  /// Whether a change that ends in one of those, and begins after `base`, has the commit.
  bool follow(const std::optional<git::CommitId>& base) const {
    return !base || !all_.contains(*base);
  }

 private:
  git::CommitIds nearest_;
  std::set<git::CommitId> all_;
};

}  // namespace meshledger::inspect
