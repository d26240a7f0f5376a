#pragma once

#include <string>
#include <string_view>

#include "runtime/git/git.hpp"

namespace meshledger::runtime {

inline constexpr std::string_view agent_branch_prefix = "meshledger/";

/// For rev-list: the branches that are not an agent's, local and remote.
Git::Words peoples_branches();

/// Whether such a branch has taken in the work up to `commit`: by a merge, or as other commits with
/// the same changes, which is what a squash, a rebase and a cherry-pick leave.
bool is_merged(const Git& git, const std::string& commit);

}  // namespace meshledger::runtime
