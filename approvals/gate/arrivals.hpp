#pragma once

#include <span>

#include "platform/git/commits.hpp"

namespace meshledger::approvals {

/// When a commit reached a branch, as far as that can be known.
struct Arrival {
  /// The time of the push or merge, if the reflog has it. Otherwise the commit's own date.
  Time earliest;
  /// Absent if the reflog does not show the commit on the branch.
  std::optional<Time> latest{};
  /// The reflog has the push or merge that brought the commit.
  bool is_witnessed = false;
  /// How many commits, from this one down, that push or merge brought.
  std::size_t together = 1;
  /// The tip that the branch had before, if that is not among the first parents. So it is after
  /// someone merged the branch into their own work, and pushed the result to the branch.
  std::optional<git::CommitId> displaced{};
};

/// The arrival of each commit of `chain`, which lists first parents, newest first. `moves` is the
/// reflog of `branch`.
std::vector<Arrival> arrivals_of(std::span<const git::Commit> chain, const git::Branch& branch,
                                 const std::vector<git::Move>& moves);

}  // namespace meshledger::approvals
