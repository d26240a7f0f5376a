#pragma once

#include <optional>

#include "mesh/core/history.hpp"
#include "projections/queries/queries.hpp"

/// Messages in the form of the tables' rows, but read from the log. Anyone can edit a row, and so
/// whatever an agent is to act on is made here.
namespace meshledger::inspect {

/// `sent` must have been read with its text.
projections::InboxEntry entry_of(const mesh::History& history, const mesh::Fact<MessageSent>& sent);

/// The receipt that `fact` stands for. It must have been read with its text.
template <class Kind>
projections::ReceiptRow receipt_row(const mesh::Fact<Kind>& fact, const MessageId& message,
                                    const AgentId& agent, const std::string& action) {
  return {.message = message,
          .agent = agent,
          .action = action,
          .timestamp = fact.time,
          .assurance = fact.assurance,
          .note = fact.note ? std::optional<std::string>{fact.note->content()} : std::nullopt};
}

std::optional<projections::MessageRow> logged_message(const mesh::History& history,
                                                      const MessageId& id);

/// A discussion's steps are shown as receipts too, which no event holds. Those alone come from
/// `database`.
projections::MessageTrail logged_trail(const mesh::History& history, sqlite::Database& database,
                                       const MessageId& id);

}  // namespace meshledger::inspect
