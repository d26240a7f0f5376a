#pragma once

#include <string>
#include <vector>

#include "platform/git/refs.hpp"

namespace meshledger::workers {

/// The files of one commit, in a repository of their own that borrows the user's objects. It has
/// the user's tags and submodules, and none of their hooks, settings or branches.
struct CleanCheckout {
  std::string tree;
  /// The folders of objects that it needs to read.
  std::vector<Path> borrowed;
};

/// Makes one in the empty folder `top`, from the repository that `directory` lies in. Once other
/// code has run there, git must not be run on it outside a sandbox.
CleanCheckout check_out_cleanly(const Path& directory, const git::CommitId& commit, const Path& top,
                                const Environment& environment);

/// The folder of objects, and those that it borrows from in turn.
std::vector<Path> with_alternates(const Path& objects);

}  // namespace meshledger::workers
