#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "projections/agents.hpp"

/// What tools and commands ask of the tables. Lists keep the log's order unless they say otherwise.
namespace meshledger::projections {

struct FleetRow {
  FleetId id;
  FleetStatus status{};
  Time created_at;
  std::optional<Time> completed_at;
  std::optional<Repository> repository;
  std::optional<std::int64_t> timeout_ms;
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

/// All fleets, or those of one repository.
std::vector<FleetSummary> fleet_summaries(sqlite::Database& database,
                                          const std::optional<Repository>& repository);
FleetDetail fleet_detail(sqlite::Database& database, const FleetId& fleet);
/// The fleet whose id is `name`, or else those whose ids have it as their last 8 characters.
std::vector<FleetId> fleets_named(sqlite::Database& database, const std::string& name);

/// The unacknowledged messages that arrived after `since`.
std::vector<InboxEntry> inbox(sqlite::Database& database, const AgentId& agent, Time since);
std::optional<MessageRow> message_row(sqlite::Database& database, const MessageId& message);
MessageTrail trail_of(sqlite::Database& database, const MessageId& message);

}  // namespace meshledger::projections
