#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "mesh/core/aliases.hpp"
#include "mesh/core/identity.hpp"

namespace meshledger::mesh {

// Each of these gives nothing for what belongs to no repository.
std::optional<Repository> repository_of(const History& history, const FleetId& fleet);
std::optional<Repository> repository_of(const History& history, const AgentId& agent);
std::optional<Repository> repository_of(const History& history, const CouncilOpened& terms);
std::optional<Repository> repository_of(const History& history, const TestsRan& run);
/// That of its fleet, else of its sender, of its first recipient, or of the council that it opens.
std::optional<Repository> repository_of(const History& history, const MessageSent& message);

/// The part of the ledger that a caller is shown. Whatever an agent is shown, its host sends to a
/// vendor, so one repository's agents are not shown another's work.
struct Scope {
  /// Empty for the whole ledger. Among them, nothing stands for what belongs to none.
  std::vector<std::optional<Repository>> repositories{};
  /// A token's agent. It is also shown what it sent, and what was sent or assigned to it.
  std::optional<AgentId> reader{};

  /// A token's own repository. For a caller without one, the whole ledger.
  static Scope of(const History& history, const Caller& caller);
  /// What a session without a token lists: its repository and what belongs to none. Outside any,
  /// the whole ledger.
  static Scope around(const std::optional<Repository>& repository);

  bool is_whole() const { return repositories.empty(); }
  /// There are at most two, which a query takes as parameters. One is given twice.
  std::array<std::optional<Repository>, 2> pair() const;
  bool covers(const std::optional<Repository>& repository) const;
  bool covers(const History& history, const MessageSent& message) const;
  /// An id that the log does not know gives nothing away, and so is covered.
  bool covers(const History& history, IdKind id_kind, const std::string& id) const;
};

}  // namespace meshledger::mesh
