#pragma once

#include <optional>

#include "eventlog/log.hpp"
#include "schema/ids.hpp"

/// Finds git repositories by the layout that gitrepository-layout(5) documents, so git need not be
/// installed.
namespace meshledger::runtime {

/// The top of the worktree that `directory` lies in.
std::optional<Path> top_of(const Path& directory);
/// The git folder that all worktrees of its repository share.
std::optional<Path> git_folder_of(const Path& directory);
/// The real path of the repository's main worktree, or of its git folder if there is none.
Path main_worktree_for(const Path& git_folder);
std::optional<Path> main_worktree_of(const Path& directory);

/// The name by which events know the repository that `directory` lies in: the path where it was
/// first seen, with a suffix if another repository has had that. A mark in its git folder keeps the
/// name when it moves. A clone has no mark, and a copy gets a new one.
std::optional<Repository> repository_of(const eventlog::Log& log, const Path& directory);

/// Where this machine last saw it.
Path folder_of(const eventlog::Log& log, const Repository& repository);

/// From now on the repository that `directory` lies in goes by that name. Throws unless the ledger
/// knows the name, and if the mark cannot be written.
void declare_same(const eventlog::Log& log, const Path& directory, const Repository& name);

}  // namespace meshledger::runtime
