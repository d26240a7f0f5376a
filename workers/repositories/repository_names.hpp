#pragma once

#include <optional>
#include <vector>

#include "eventlog/log.hpp"
#include "platform/git/repository.hpp"
#include "schema/ids.hpp"

namespace meshledger::workers {

/// The name by which events know the repository that `directory` lies in: the path where it was
/// first seen, with a suffix if another repository has had that. A mark in its git folder keeps the
/// name when it moves. A clone has no mark, and a copy gets a new one.
std::optional<Repository> repository_of(const eventlog::Log& log, const Path& directory);

/// Where this machine last saw it.
Path folder_of(const eventlog::Log& log, const Repository& repository);

/// The same for each repository that it has seen, and that is still there.
std::vector<Path> known_folders(const eventlog::Log& log);

/// From now on the repository that `directory` lies in goes by that name. Throws unless the ledger
/// knows the name, and if the mark cannot be written.
void declare_same(const eventlog::Log& log, const Path& directory, const Repository& name);

}  // namespace meshledger::workers
