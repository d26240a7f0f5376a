#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mesh/core/scope.hpp"
#include "platform/sqlite/sqlite.hpp"

/// What goes on in a scope now. Every list is bounded.
namespace meshledger::projections {

struct Teammate {
  AgentId id;
  FleetId fleet;
  /// As in `team/alice`.
  std::string address;
  /// Empty if it gave none.
  std::string role;
  Time joined_at;
  Time last_active_at;
};

/// What attempts have used in some span of time.
struct Spending {
  std::int64_t attempts = 0;
  /// Those of them whose host named no price, or told of no usage at all.
  std::int64_t unpriced = 0;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  /// Millionths of a US dollar.
  std::int64_t cost = 0;
};

/// The joined agents that have not left, the last to be active first.
std::vector<Teammate> teammates_in(sqlite::Database& database, const mesh::Scope& scope);
/// Newest first.
std::vector<RunId> runs_under_way(sqlite::Database& database, const mesh::Scope& scope);
/// Those that no review owns and whose deadlines lie ahead: the nearest first, and then the newest.
std::vector<MessageId> open_councils(sqlite::Database& database, const mesh::Scope& scope,
                                     Time now);
Spending spending_since(sqlite::Database& database, const mesh::Scope& scope, Time start);

}  // namespace meshledger::projections
