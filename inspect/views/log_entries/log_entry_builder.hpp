#pragma once

#include <optional>
#include <string_view>

#include "mesh/core/history.hpp"
#include "platform/formats/json/json.hpp"
#include "schema/event_kinds.hpp"

namespace meshledger::inspect {

/// An event as the event log shows it, without what all events have.
struct LogEntry {
  LogEntry(std::string_view its_name, JsonObject its_fields)
      : name{its_name}, fields(std::move(its_fields)) {}

  std::string_view name;
  /// A stream that follows one fleet sends the entries that have its id as their `fleet_id`.
  JsonObject fields;
};

/// Makes the entry for one event. Each feature defines the operators for its kinds in its own file.
struct LogEntryBuilder {
  const mesh::History& history;
  /// The event whose body an operator is given.
  const Event& whole;

  MESHLEDGER_OPERATOR_FOR_EACH_KIND(LogEntry);

  // These give the id, the id of its fleet, and then `more`.
  JsonObject about(const AgentId& agent, std::initializer_list<JsonField> more = {}) const;
  JsonObject about(const MessageId& message, std::initializer_list<JsonField> more) const;

  /// MeshFleet shows acknowledgements and ballots as receipts too.
  LogEntry receipt_entry(const MessageId& message, const AgentId& agent,
                         const std::string& action) const;

  static std::optional<std::string_view> content_of(const std::optional<Text>& text) {
    return text ? std::optional{text->content()} : std::nullopt;
  }
};

}  // namespace meshledger::inspect
