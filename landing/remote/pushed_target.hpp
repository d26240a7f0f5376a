#pragma once

#include <optional>

#include "approvals/policy/policy.hpp"
#include "eventlog/log.hpp"
#include "platform/git/refs.hpp"

namespace meshledger::landing {

/// The target as a repository's other clones see it. Its policy says which ledger they believe.
struct PushedTarget {
  /// The remote's branch, or else the local one. Nothing outside a repository.
  std::optional<git::Branch> branch{};
  std::optional<approvals::ApprovalPolicy> policy{};
  /// Why there is no policy, if the file is there and has a mistake.
  std::optional<std::string> fault{};

  static PushedTarget of(const Path& directory, const Environment& environment);

  std::optional<std::string> name() const;
  std::optional<approvals::VerifierKey> ledger_key() const;

  /// Whether the policy pins another ledger, so that nobody would read what this one published.
  /// Throws if it pins another machine's key of this ledger, as on most hosts of a cluster:
  /// checkpoints from here would replace the ones that clones can check.
  bool shuts_out(const eventlog::Log& log, const Environment& environment) const;
};

}  // namespace meshledger::landing
