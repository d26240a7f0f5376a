#pragma once

#include <optional>
#include <set>
#include <string>

#include "platform/git/checkout.hpp"

namespace meshledger::git {

/// The paths that the checkout's .gitmodules gives an address for.
std::set<std::string> declared_submodules(const Checkout& checkout);

/// Fills each empty submodule of `worktree` that the user has initialised, at any depth. One that
/// `origin` has checked out is cloned from there, which needs no network and finds commits that
/// were never pushed. Clones are made under `scratch` and moved, so none is ever seen half made.
void check_out_submodules(const Checkout& worktree, const Checkout& origin, const Path& scratch);

/// A commit that `revisions` reach in a submodule's repository, and that neither its remotes have
/// nor `twin`, the same submodule in the user's checkout. `options` precede git's subcommand.
std::optional<std::string> unshared_commit(const Git& submodule, const Git::Words& revisions,
                                           const Checkout& twin, const Git::Words& options = {});

}  // namespace meshledger::git
