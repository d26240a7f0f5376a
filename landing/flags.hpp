#pragma once

#include <optional>

#include "landing/commit_writer.hpp"
#include "workers/testing/flagged_files.hpp"
#include "workers/testing/tester.hpp"

namespace meshledger::landing {

/// An agent's change to what judges it, when no person and no reviewer is going to look at it.
struct UnseenFlags {
  workers::FlaggedFiles files;
  git::CommitId onto;
  git::CommitId result;

  /// Why it must not land so, if it must not. A change may edit and delete tests as long as it also
  /// passes them as they were, which `tester` is to find out. Without one, there are none to pass.
  std::optional<std::string> objection(const CommitWriter& writer,
                                       const std::optional<workers::Tester>& tester,
                                       const workers::Tester::Observer& observer,
                                       const std::optional<AgentId>& author) const;
};

}  // namespace meshledger::landing
