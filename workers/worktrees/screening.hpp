#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "platform/git/checkout.hpp"

namespace meshledger::workers {

/// What a worker's work must keep clear of, besides that which no commit should hold.
struct CommitRestrictions {
  /// The worker's own.
  std::string token;
  /// Why the worker may not change the file, if it may not, in words that follow the file's name.
  std::function<std::optional<std::string>(const std::string& path)> check_allowed;
};

/// What would do harm if it were merged: each path, and the reason in words that follow it.
using RejectedFiles = std::map<std::string, std::string>;

/// Examines what the worker has done in `worktree` since `base`, whether or not it committed that
/// itself, but not what it merged from people's branches. Changes nothing. `origin` is the checkout
/// that the worktree was made from.
RejectedFiles screen_work(const git::Checkout& worktree, const std::string& base,
                          const git::Checkout& origin, const CommitRestrictions& restrictions);

}  // namespace meshledger::workers
