#pragma once

#include <optional>

#include "mcp/executor/tool.hpp"

namespace meshledger::mcp {

/// What `collect_results` is asked for.
struct Collection {
  FleetId fleet;
  /// For this worker alone, with its output from `offset` on.
  std::optional<AgentId> agent{};
  std::size_t offset = 0;
  Position after{};
  std::optional<std::int64_t> limit{};
  /// Otherwise the reply is kept within `limits::results_bytes`.
  bool is_whole = false;
};

/// Reads the log, and no table. Joined agents have no result to deliver or to lose.
Answer collect(const eventlog::Log& log, const Collection& wanted);

}  // namespace meshledger::mcp
