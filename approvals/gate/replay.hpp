#pragma once

#include "platform/git/commits.hpp"
#include "schema/events/messages.hpp"

namespace meshledger::approvals {

/// The commits after `start`, up to `end`, which together have the patch of `change`.
struct Application {
  const Change& change;
  git::CommitId start;
  git::CommitId end;
};

/// The commit that already brought in the same patch, if `application` would apply it a second
/// time: on top of its own history, or when it is merged with one of `targets`. Commits in the
/// change's base are ignored, because the voters decided with those in view.
std::optional<git::CommitId> earlier_entry_of(const Application& application,
                                              const git::CommitIds& targets,
                                              const git::Commits& commits);

}  // namespace meshledger::approvals
