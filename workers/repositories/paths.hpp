#pragma once

#include <set>
#include <string>
#include <vector>

#include "platform/os/environment.hpp"
#include "schema/refusal.hpp"

/// Paths as claims name them: from the top of a worktree, and so the same in all of a repository's.
namespace meshledger::workers {

/// The patterns that someone who works in `directory` means by `paths`. Braces are expanded, and a
/// folder becomes `folder/**`. Refuses a path outside the repository.
Outcome<std::set<std::string>> patterns_for(const Path& directory,
                                            const std::vector<std::string>& paths);

/// What the next commit would add, change or remove. A file that is moved is there by both names.
/// Of a merge, only what differs from git's own result: the rest was committed by somebody else.
std::vector<std::string> staged_files(const Path& directory, const Environment& environment);

}  // namespace meshledger::workers
