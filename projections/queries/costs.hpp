#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/core/scope.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::projections {

/// The condition on a row of `attempts` that says what mesh::is_unreported does.
inline constexpr std::string_view is_unreported_attempt =
    "attempts.ended_at NOT NULL AND attempts.pid NOT NULL AND attempts.input_tokens IS NULL"
    " AND attempts.runtime <> 'local-demo'";

/// What one agent used of one model on one day, with a cost or without.
struct CostRow {
  AgentId agent;
  std::string agent_name;
  FleetId fleet;
  std::string fleet_name;
  std::optional<Repository> repository;
  std::string model;
  /// Its midnight, in UTC.
  Time day;
  /// Of a session, if turns are asked for: when the person gave the prompt that led to this.
  std::optional<Time> turn_began_at;
  bool is_of_session = false;
  /// Attempts whose host was launched and told of no usage. Such a row has nothing else.
  std::int64_t unreported = 0;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  std::int64_t cache_read_tokens = 0;
  std::int64_t cache_write_tokens = 0;
  std::optional<std::int64_t> cost;
};

/// Of workers and of recorded sessions, from `start` on.
std::vector<CostRow> cost_rows(sqlite::Database& database, const mesh::Scope& scope, Time start,
                               bool by_turn);

}  // namespace meshledger::projections
