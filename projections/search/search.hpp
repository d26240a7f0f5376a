#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "projections/queries/queries.hpp"

/// An FTS5 index of the `messages` table. It trails the tables, so that neither a write nor any
/// other query waits for it.
namespace meshledger::projections::search {

/// What a row of `messages` says, in SQL. Of a discussion's turn that is the body and not the
/// envelope, whose escapes hide words.
inline constexpr std::string_view message_text_sql = R"sql(
    coalesce(iif(correlation_id IN (SELECT id FROM discussions) AND json_valid(payload),
                 CAST(payload ->> 'body' AS TEXT), NULL), payload, ''))sql";

/// A message must meet all that is given.
struct Question {
  /// Whole words, in any order, whatever their case or accents. No character is an operator.
  std::optional<std::string> words{};
  std::optional<FleetId> fleet{};
  /// The sender or a recipient.
  std::optional<AgentId> agent{};
  std::optional<MessageType> type{};
  std::optional<CorrelationId> correlation{};
  std::optional<Time> from{};
  /// Left out.
  std::optional<Time> to{};
  std::optional<Position> before{};
  mesh::Scope scope{};
};

void create_index(sqlite::Database& database);

/// Whether the index lacks a message that lies before `end`.
bool trails(sqlite::Database& database, Position end);
/// Takes in a bounded number of messages.
void extend_index(sqlite::Database& database);
/// Runs `edit`, which changes the message's row, and makes the index forget what the row held.
void reindexing(sqlite::Database& database, Position message, const std::function<void()>& edit);

/// Newest first, among the messages that the index has.
std::vector<MessageRow> find(sqlite::Database& database, const Question& question,
                             std::int64_t most);

}  // namespace meshledger::projections::search
