#pragma once

#include <string>
#include <string_view>

#include "platform/git/git.hpp"

namespace meshledger::workers {

inline constexpr std::string_view agent_branch_prefix = "meshledger/";

/// For rev-list: the branches that are not an agent's, local and remote.
git::Git::Words peoples_branches();

/// Whether such a branch has taken in the work up to `commit`: by a merge, or as other commits with
/// the same changes, which is what a squash, a rebase and a cherry-pick leave.
bool is_merged(const git::Git& git, const std::string& commit);

}  // namespace meshledger::workers
