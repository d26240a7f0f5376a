#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "eventlog/log.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/councils/council.hpp"
#include "platform/formats/json/json_fwd.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::mcp {

/// Something that a person should look at.
struct Alert {
  /// The gravest first.
  enum class Kind : std::uint8_t {
    question,
    lost,
    budget_exhausted,
    failed,
    refused,
    unjudged,
    blocked,
    not_achieved,
    denied,
    awaiting_approval,
    waiting_provider,
    stuck,
    budget_low,
    silent,
    deadline,
    unacknowledged
  };

  Kind kind{};
  FleetId fleet;
  /// The agent, the task, the landing or the council's subject. It may be long.
  std::string subject;
  /// One line, without colour codes, of at most `limits::preview_characters`.
  std::string detail{};
  /// Since when it is so, or the deadline.
  Time time;
  std::optional<AgentId> agent{};
  std::optional<TaskId> task{};
  std::optional<MessageId> message{};
  /// Of a budget that a person can raise: what to type after `meshledger`.
  std::optional<std::string> command{};

  std::string_view kind_name() const;
};

JsonObject json_of(const Alert& alert);

/// A council that waits for votes. A reviewer's is none, since its one voter is at work on it.
struct OpenVote {
  /// With its subject.
  mesh::Fact<CouncilOpened> terms;
  mesh::Tally tally;
  /// The people who have yet to sign a ballot.
  std::vector<AgentId> people{};
};

/// Who is stuck, and what waits for a decision. schema/limits.hpp has the thresholds and bounds.
struct Alerts {
  /// By kind.
  std::vector<Alert> concerns;
  /// The nearest deadline first, and then the newest.
  std::vector<OpenVote> votes;
};

/// Each bound counts only what lies in `scope`.
Alerts alerts_of(sqlite::Database& database, const eventlog::Log& log, const mesh::Scope& scope);

}  // namespace meshledger::mcp
