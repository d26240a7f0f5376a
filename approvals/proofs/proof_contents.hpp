#pragma once

#include <optional>
#include <set>

#include "mesh/landing/landing.hpp"
#include "platform/git/commits.hpp"

namespace meshledger::approvals {

/// The events that a proof carries. For a change these are all that the gate asks about, whether it
/// is given the change's own commits or those that landed.
struct ProofContents {
  /// A message, or the proposal of a council.
  std::optional<MessageId> message{};
  std::set<Position> test_runs{};
  /// The reviewers' councils, by the position of their opening.
  std::set<Position> reviews{};
  std::set<Position> landings{};

  static ProofContents of(const mesh::History& history, const MessageId& message);
  static ProofContents of(const mesh::History& history, const mesh::Landing& landing);
  /// Of the change that ends at `commit`, with the latest council on it.
  static ProofContents of(const mesh::History& history, const git::Commits& commits,
                          const git::CommitId& commit);

  bool has_checks() const { return !test_runs.empty() || !reviews.empty() || !landings.empty(); }
  bool is_empty() const { return !message && !has_checks(); }
};

}  // namespace meshledger::approvals
