#pragma once

#include <functional>
#include <optional>
#include <string>

#include "eventlog/log.hpp"
#include "platform/git/git.hpp"

namespace meshledger::workers {

struct CleanOptions {
  /// Output files go once their attempt has been over for this long.
  Duration keep_output{};
  /// Only tells what would be done.
  bool is_dry_run = false;
  /// Told of each folder that goes, and of each that is held back with the reason why.
  std::function<void(const Path&, const std::optional<std::string>& reason_to_keep)> report;
};

/// Removes the worktrees of agents that have ended, unless they hold the only copy of something,
/// and the folders of old attempts. The log keeps their outcomes and digests.
void clean(const eventlog::Log& log, const Environment& environment, const CleanOptions& cleaning);

/// Removes the worktree and the branch of work that has just landed. Returns why they stay, if they
/// hold the only copy of something else.
std::optional<std::string> clean_landed(const eventlog::Log& log, const Environment& environment,
                                        const git::Git& repository, const Contribution& work);

}  // namespace meshledger::workers
