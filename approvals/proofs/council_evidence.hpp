#pragma once

#include <optional>
#include <vector>

#include "mesh/core/decision.hpp"
#include "mesh/councils/council.hpp"

namespace meshledger::approvals {

/// The positions of a message, of its council if it has one, and of all responses to it, in order.
/// Empty if there is no such message.
std::vector<Position> positions_about(const eventlog::Snapshot& log, const MessageId& id);

/// Whether each text that the event has with it matches its digest.
bool has_true_texts(const Event& event);

/// The events about one message or council, checked against each other. They come from a log or
/// from a proof, and never from the projections.
struct CouncilEvidence {
  /// Checks each text against its digest and each ballot against its signature, follows the
  /// voters' sequences, and counts the votes again.
  static Outcome<CouncilEvidence> of(const LedgerId& ledger, std::vector<Event> events);
  /// The same from a log, which must have the message.
  static Outcome<CouncilEvidence> in(const eventlog::Snapshot& log, const MessageId& id);

  /// The first event is the message.
  std::vector<Event> events;
  std::optional<mesh::Council> council{};

  const MessageSent& message() const { return std::get<MessageSent>(events.front().body); }
  bool is_review() const { return council && council->terms.is_review; }
  /// Null unless this is a council on a change.
  const Change* change() const {
    return council && council->terms.change ? &*council->terms.change : nullptr;
  }
  /// The event of the voter's last ballot. The voter must have voted.
  const Event& last_ballot_of(const AgentId& voter) const;
};

}  // namespace meshledger::approvals
