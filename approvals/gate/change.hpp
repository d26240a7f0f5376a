#pragma once

#include <optional>
#include <string>

#include "platform/git/commits.hpp"
#include "schema/events/messages.hpp"
#include "settings/project.hpp"

namespace meshledger::approvals {

/// Describes the commits that a council is to judge: those of `revision` since it left `base`, or
/// without a base, that one commit. Throws if either name is unknown or ambiguous, or if the range
/// is empty or too long.
Change change_of(const git::Commits& commits, const std::string& revision,
                 const std::optional<std::string>& base);

/// The subject of the change's oldest commit, which the others usually only mend.
std::string subject_of(const Change& change, const git::Commits& commits);

/// The files that merging `side` changes in `target`, although `side` itself leaves them alone. Git
/// carries an edit along to wherever the target has moved the file since.
git::Commits::Files carried_files(const git::Commits& commits, const git::CommitId& target,
                                  const git::CommitId& side);

/// The files by which a policy's `paths` judge a change for `target`: its own, a renamed one by
/// both names, and those that it is carried to.
git::Commits::Files files_of(const Change& change, const git::Commits& commits,
                             const git::CommitId& target);

/// Nothing if the commit has no project's file, or one with a mistake.
std::optional<settings::Project> project_at(const git::Commits& commits,
                                            const git::CommitId& commit);

}  // namespace meshledger::approvals
