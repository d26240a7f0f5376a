#pragma once

#include "runtime/git/commits.hpp"

namespace meshledger::runtime {

/// The commits after `start`, up to `end`, which together have the patch of `change`.
struct Application {
  const Change& change;
  CommitId start;
  CommitId end;
};

/// The commit that brought the same patch in before, if `application` would bring it in again: on
/// top of its own history, or when it is merged with one of `targets`. What the change's base
/// already had does not count, since the council decided in view of it.
std::optional<CommitId> earlier_entry_of(const Application& application, const CommitIds& targets,
                                         const Commits& commits);

}  // namespace meshledger::runtime
