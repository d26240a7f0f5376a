#pragma once

#include <span>

#include "platform/git/commits.hpp"

namespace meshledger::approvals {

/// When a commit reached a branch, as far as that can be known.
struct Arrival {
  /// Its own date, unless the reflog has the very push or merge that brought it.
  Time earliest;
  /// Absent if the reflog does not show it there.
  std::optional<Time> latest{};
  bool is_witnessed = false;
};

/// One for each commit of `chain`, which is first parents, newest first. `moves` are `branch`'s.
std::vector<Arrival> arrivals_of(std::span<const git::Commit> chain, const git::Branch& branch,
                                 const std::vector<git::Move>& moves);

}  // namespace meshledger::approvals
