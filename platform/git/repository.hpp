#pragma once

#include <optional>
#include <string>

#include "platform/os/file.hpp"

/// Finds git repositories by the layout that gitrepository-layout(5) documents, so git need not be
/// installed.
namespace meshledger::git {

/// The top of the worktree that `directory` lies in.
std::optional<Path> top_of(const Path& directory);
/// The path from `top` of the file that a write to `file` would reach. Nothing if that lies
/// outside.
std::optional<std::string> path_within(const Path& top, const Path& file);
/// The git folder that has the HEAD and the index of the worktree at `top`.
Path own_git_folder_of(const Path& top);
/// The git folder that all worktrees of its repository share.
std::optional<Path> git_folder_of(const Path& directory);
/// The real path of the repository's main worktree, or of its git folder if there is none.
Path main_worktree_for(const Path& git_folder);
std::optional<Path> main_worktree_of(const Path& directory);

}  // namespace meshledger::git
