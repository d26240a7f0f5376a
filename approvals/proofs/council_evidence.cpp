#include "approvals/proofs/council_evidence.hpp"

#include <algorithm>
#include <ranges>

#include "mesh/councils/ballots.hpp"
#include "schema/codec/record.hpp"

namespace meshledger::approvals {
namespace {

using Fault = std::optional<std::string>;

Fault unless(bool holds, std::string_view fault) { return holds ? std::nullopt : Fault{fault}; }

/// Applies one of the events that follow the message, or says what is wrong with that event.
struct EvidenceChecker {
  const LedgerId& ledger;
  const MessageSent& message;
  std::optional<mesh::Council>& council;
  const Event& event;

  Fault operator()(const auto& other) const {
    if constexpr (requires { other.agent, other.message == message.message; }) {
      return unless(other.message == message.message, "the event is about another message");
    } else {
      return "this kind of event is not a response to a message";
    }
  }

  Fault operator()(const CouncilOpened& terms) const {
    if (council || terms.council != message.message ||
        terms.payload_digest != message.payload.digest())
      return "the event does not open a council on this proposal";
    council = {.terms = terms};
    return std::nullopt;
  }

  Fault operator()(const BallotCast& ballot) const {
    if (!council || !is_open(*council, ballot.council))
      return "the event's council is not this one, or was not open";
    if (const auto refusal = mesh::check_ballot(ledger, *council, ballot, event.actor, event.time))
      return refusal->message;
    council->take(ballot);
    return std::nullopt;
  }

  Fault operator()(const CouncilResolved& resolved) const {
    if (!council || !is_open(*council, resolved.council))
      return "the event's council is not this one, or was not open";
    if (!event.actor.is_imported()) {
      if (resolved.counted != council->counted())
        return "the result counts different ballots from the ones recorded";
      if (const auto status = council->tally(event.time).status; status != resolved.status)
        return fmt::format("the ballots leave the council {}, not {}", name_of(status),
                           name_of(resolved.status));
    }
    council->resolution = resolved.status;
    return std::nullopt;
  }

  /// An imported event may follow the result, because MeshFleet accepted late votes.
  bool is_open(const mesh::Council& council_state, const MessageId& id) const {
    return id == council_state.terms.council &&
           (!council_state.resolution || event.actor.is_imported());
  }
};

}  // namespace

bool has_true_texts(const Event& event) {
  return std::ranges::all_of(texts_in(event.body), [](const Text* text) {
    return !text->detached() || text->detached()->digest() == text->digest();
  });
}

std::vector<Position> positions_about(const eventlog::Snapshot& log, const MessageId& id) {
  auto positions = log.positions(mesh::keys::message(id));
  if (positions.empty()) return positions;
  const auto add = [&](const eventlog::IndexKey& key) {
    std::ranges::copy(log.positions(key), std::back_inserter(positions));
  };
  add(mesh::keys::council(id));
  add(mesh::keys::resolution(id));
  std::ranges::for_each(mesh::keys::responses(id), add);
  std::ranges::sort(positions);
  return positions;
}

Outcome<CouncilEvidence> CouncilEvidence::of(const LedgerId& ledger, std::vector<Event> events) {
  if (events.empty() || !std::holds_alternative<MessageSent>(events.front().body))
    return refuse(Refusal::false_evidence, "the first event is not a message");
  CouncilEvidence evidence{.events = std::move(events)};
  const Event* previous = nullptr;
  for (const auto& event : evidence.events) {
    auto fault = unless(has_true_texts(event), "its text does not match the recorded digest");
    if (!fault && previous != nullptr) {
      const EvidenceChecker checker{.ledger = ledger,
                                    .message = evidence.message(),
                                    .council = evidence.council,
                                    .event = event};
      fault = previous->position < event.position ? std::visit(checker, event.body)
                                                  : "the event is out of order";
    }
    if (fault) {
      return refuse(Refusal::false_evidence, "event {} ({}): {}", event.position.index,
                    kind_of(event.body), *fault);
    }
    previous = &event;
  }
  const auto& message = evidence.events.front();
  if (evidence.message().audience == Audience::voters && !evidence.council &&
      !message.actor.is_imported())
    return refuse(Refusal::false_evidence, "the proposal lacks the terms of its council");
  return evidence;
}

Outcome<CouncilEvidence> CouncilEvidence::in(const eventlog::Snapshot& log, const MessageId& id) {
  std::vector<Event> events;
  for (const auto position : positions_about(log, id))
    events.push_back(log.event(position, Reading::with_text));
  return of(mesh::History{log}.ledger(), std::move(events));
}

const Event& CouncilEvidence::last_ballot_of(const AgentId& voter) const {
  const auto newest_first = events | std::views::reverse;
  return *std::ranges::find_if(newest_first, [&](const Event& event) {
    const auto* ballot = std::get_if<BallotCast>(&event.body);
    return ballot != nullptr && ballot->vote.voter == voter;
  });
}

}  // namespace meshledger::approvals
