#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/git/checkout.hpp"

namespace meshledger::workers {

/// Names something in `worktree` or its submodules that is not committed and that `home`, the
/// user's checkout, does not have either. It looks at the files themselves, because git's status is
/// blind to some.
///
/// What package managers and builds make anew does not count, unless it overlaps one of `valued`,
/// whose paths are absolute.
std::optional<std::string> only_copy_in(const git::Checkout& worktree, const git::Checkout& home,
                                        const std::vector<Path>& valued);

/// The same for a worktree whose checkout failed, so that no worker has been in it.
std::optional<std::string> only_copy_in_unfinished(const git::Checkout& worktree);

}  // namespace meshledger::workers
