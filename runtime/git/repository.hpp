#pragma once

#include <optional>

#include "eventlog/file.hpp"
#include "schema/ids.hpp"

namespace meshledger::runtime {

/// The git repository that `directory` lies in, named by the real path of its main worktree.
/// This reads the layout that gitrepository-layout(5) documents, so git need not be installed.
std::optional<Repository> repository_of(const Path& directory);

/// The top of the worktree that `directory` lies in.
std::optional<Path> top_of(const Path& directory);

}  // namespace meshledger::runtime
