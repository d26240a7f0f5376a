#pragma once

#include "platform/git/commits.hpp"

namespace meshledger::approvals {

/// The commits after `start`, up to `end`, which together have the patch of `change`.
struct Application {
  const Change& change;
  git::CommitId start;
  git::CommitId end;
};

/// The commit that brought the same patch in before, if `application` would bring it in again: on
/// top of its own history, or when it is merged with one of `targets`. What the change's base
/// already had does not count, since the council decided in view of it.
std::optional<git::CommitId> earlier_entry_of(const Application& application,
                                              const git::CommitIds& targets,
                                              const git::Commits& commits);

}  // namespace meshledger::approvals
