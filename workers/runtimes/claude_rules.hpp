#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/os/environment.hpp"

/// Claude Code's permission rules for files, such as `Read(//home/me/app/.env)`.
namespace meshledger::workers::claude {

/// The rule for editing all that lies in a folder.
std::string edits_in(const Path& folder);

/// The user's rules in `list`, "deny" or "ask", that name a part of the repository's main checkout
/// by an absolute path, rewritten for the worktree that `directory` lies in. A rule for the whole
/// checkout is left out: that is how people keep agents to worktrees.
std::vector<std::string> rules_for_worktree(std::string_view list, const Path& directory,
                                            const Environment& environment);

}  // namespace meshledger::workers::claude
