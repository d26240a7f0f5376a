#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mesh/core/scope.hpp"
#include "projections/queries/agents.hpp"

/// What tools and commands ask of the tables. Lists keep the log's order unless they say otherwise.
namespace meshledger::projections {

struct FleetRow {
  FleetId id;
  FleetStatus status{};
  Time created_at;
  std::optional<Time> completed_at;
  std::optional<Repository> repository;
  std::optional<std::int64_t> timeout_ms;
  std::optional<StoppedReason> stopped_reason;
  std::optional<std::string> name;
  std::uint64_t position = 0;
};

struct FleetDetail {
  std::optional<FleetRow> fleet;
  std::vector<AgentDetail> agents;
};

struct Headcount {
  std::int64_t agents = 0;
  std::int64_t complete = 0;
  std::int64_t failed = 0;
  std::int64_t running = 0;
  std::int64_t interrupted = 0;
  std::int64_t pending = 0;
  /// Those of the complete that reported `not_achieved` or `blocked`.
  std::int64_t not_achieved = 0;
};

struct FleetSummary {
  FleetRow fleet;
  Headcount headcount;
};

struct MessageRow {
  MessageId id;
  FleetId fleet;
  AgentId sender;
  AgentId recipient;
  MessageType type{};
  std::optional<CorrelationId> correlation;
  Time timestamp;
  bool acknowledged = false;
  Assurance assurance{};
  std::optional<std::string> payload;
  /// Of a joined agent.
  std::optional<std::string> sender_name;
  std::optional<std::string> recipient_name;
  std::uint64_t position = 0;
};

/// The columns of a MessageRow, for a query on `messages`.
inline constexpr std::string_view message_columns =
    "id, fleet_id, from_agent_id, to_agent_id, type, correlation_id, timestamp, acknowledged,"
    " assurance, payload, (SELECT name FROM joined_agents WHERE agent_id = from_agent_id),"
    " (SELECT name FROM joined_agents WHERE agent_id = to_agent_id), messages.position";

/// Part of a list that is in the log's order.
struct Span {
  Position after{};
  /// Negative for no bound.
  std::int64_t most = -1;
};

struct InboxEntry {
  MessageRow message;
  /// Empty unless the message is a broadcast.
  std::vector<AgentId> recipients;
};

struct ReceiptRow {
  MessageId message;
  AgentId agent;
  std::string action;
  Time timestamp;
  Assurance assurance{};
  std::optional<std::string> note;
};

struct DeliveryRow {
  AgentId agent;
  Time delivered_at;
  std::optional<Time> seen_at;
  std::optional<Time> acked_at;
};

struct MessageTrail {
  /// By time, then agent.
  std::vector<ReceiptRow> receipts;
  std::vector<DeliveryRow> deliveries;
};

struct Metrics {
  std::int64_t fleets = 0;
  std::int64_t complete = 0;
  std::int64_t failed = 0;
  std::int64_t running = 0;
  std::int64_t abandoned = 0;
  /// Of the complete fleets.
  std::int64_t mean_duration_ms = 0;
  std::int64_t agents = 0;
  std::int64_t messages = 0;
  std::int64_t capabilities = 0;

  double success_rate() const {
    return complete == 0 ? 0
                         : static_cast<double>(complete) / static_cast<double>(complete + failed);
  }
};

std::vector<FleetSummary> fleet_summaries(sqlite::Database& database, const mesh::Scope& scope,
                                          Span span);
std::optional<FleetRow> fleet_row(sqlite::Database& database, const FleetId& fleet);
FleetDetail fleet_detail(sqlite::Database& database, const FleetId& fleet);
Metrics metrics(sqlite::Database& database);

/// Enough of an inbox to tell whether another account of it is the same.
struct InboxDigest {
  /// How many events the tables reflect.
  std::uint64_t events = 0;
  std::uint64_t sum_of_positions = 0;
};

InboxDigest inbox_digest(sqlite::Database& database, const AgentId& agent);
std::optional<MessageRow> message_row(sqlite::Database& database, const MessageId& message);
/// By time, of one fleet or of all.
void for_each_message(sqlite::Database& database, const std::optional<FleetId>& fleet,
                      const std::function<void(const InboxEntry&)>& visit);
std::vector<AgentId> recipients_of(sqlite::Database& database, const MessageId& message);
MessageTrail trail_of(sqlite::Database& database, const MessageId& message);

/// The session's orchestrations, the one that changed last first.
std::vector<RunId> latest_runs(sqlite::Database& database, const std::string& session,
                               std::int64_t most);

}  // namespace meshledger::projections
