#include "mesh/messages/rules.hpp"

#include <algorithm>

#include "mesh/core/event_indexer.hpp"
#include "mesh/councils/vote_action.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {
namespace {

Refusal no_such_message(const MessageId& message) {
  return refuse(Refusal::unknown_message, "there is no message {}; get_inbox gives the ids",
                message);
}

std::optional<Refusal> check_receiving(const RuleContext& context, const MessageId& id,
                                       const AgentId& agent) {
  if (auto refusal = context.caller.check_acting_as(agent)) return refusal;
  const auto message = context.history.last(keys::message(id));
  if (!message) return no_such_message(id);
  if (std::ranges::count(message->recipients, agent) > 0) return std::nullopt;
  return refuse(Refusal::not_a_recipient, "message {} was not sent to {}", id, agent);
}

/// The tools that alone may write `action` on `message`, if there are any.
std::optional<std::string_view> owner_of(std::string_view action, const MessageSent& message) {
  if (action == "ack") return "ack_message";
  if (VoteAction::resembles(action)) return "cast_vote";
  if (action.starts_with("discussion.") || (action == "escalate_human" && message.turn))
    return "discussions";
  return std::nullopt;
}

}  // namespace

Decision decide(const RuleContext& context, const Send& command) {
  if (auto refusal = check_sending(context, command.message, command.sender)) {
    return *refusal;
  }
  MessageSent sent{.message = command.message,
                   .fleet = command.fleet,
                   .sender = command.sender,
                   .audience = Audience::direct,
                   .recipients = {command.recipient},
                   .type = command.type,
                   .payload = command.payload,
                   .correlation = command.correlation};
  if (command.recipient == everyone()) {
    sent.audience = Audience::fleet;
    sent.recipients = members_besides(context.history, command.fleet, command.sender);
    if (sent.recipients.empty()) {
      return refuse(Refusal::no_recipients,
                    "fleet {} has no other agent to broadcast to; check fleet_id", command.fleet);
    }
  } else if (context.caller.actor.is_authenticated()) {
    if (const auto doubt = recipient_warning(context.history, command.fleet, command.recipient)) {
      return refuse(Refusal::unknown_recipient, "{}", *doubt);
    }
  }
  return emit(std::move(sent));
}

Decision decide(const RuleContext& context, const See& command) {
  const auto& [message, agent] = command;
  if (!context.caller.actor.is_authenticated()) return nothing();
  if (auto refusal = check_receiving(context, message, agent)) return *refusal;
  if (context.history.has(keys::sighting(message, agent))) return nothing();
  return emit(MessageSeen{.message = message, .agent = agent});
}

Decision decide(const RuleContext& context, const Acknowledge& command) {
  const auto& [message, agent] = command;
  if (auto refusal = check_receiving(context, message, agent)) return *refusal;
  if (context.history.has(keys::acknowledgement(message, agent))) return nothing();
  return emit(MessageAcknowledged{.message = message, .agent = agent});
}

Decision decide(const RuleContext& context, const WriteReceipt& command) {
  const auto& [message, agent, action, note] = command.receipt;
  if (auto refusal = context.caller.check_acting_as(agent)) return *refusal;

  const auto sent = context.history.last(keys::message(message));
  if (!sent) return no_such_message(message);
  if (const auto owner = owner_of(action, *sent)) {
    return refuse(Refusal::reserved_action, "the action '{}' is reserved for {}", action, *owner);
  }
  if (context.history.has(keys::receipt(message, agent, action))) return nothing();
  return emit(command.receipt);
}

std::optional<Refusal> check_sending(const RuleContext& context, const MessageId& message,
                                     const AgentId& sender) {
  if (sender == everyone()) {
    return refuse(Refusal::invalid_argument, "'*' cannot send; name the agent that does");
  }
  if (context.history.has(keys::message(message))) {
    return refuse(Refusal::id_taken, "there is already a message {}", message);
  }
  return context.caller.check_acting_as(sender);
}

std::optional<std::string> recipient_warning(const History& history, const FleetId& fleet,
                                             const AgentId& recipient) {
  if (recipient == Actor::the_operator().id) return std::nullopt;
  if (is_known(history, recipient)) {
    if (!has_left(history, recipient)) return std::nullopt;
    return fmt::format("'{}' has left its fleet", called(history, recipient));
  }
  const auto nearest = nearest_member(history, fleet, recipient);
  if (!nearest) return fmt::format("'{}' is not a known agent", recipient);
  return fmt::format("'{}' is not a known agent; the nearest is {} ({})", recipient, nearest->agent,
                     nearest->label);
}

IndexChanges EventIndexer::operator()(const MessageSent& event) const {
  IndexChanges changes{.added = {keys::message(event.message)}};
  if (event.turn && event.correlation) changes.added.push_back(keys::turns(*event.correlation));
  return changes;
}

IndexChanges EventIndexer::operator()(const MessageSeen& event) const {
  return {.added = {keys::sighting(event.message, event.agent), keys::sightings_by(event.agent)}};
}

IndexChanges EventIndexer::operator()(const MessageAcknowledged& event) const {
  return {.added = {keys::acknowledgement(event.message, event.agent)}};
}

IndexChanges EventIndexer::operator()(const ReceiptWritten& event) const {
  return {.added = {keys::receipt(event.message, event.agent, event.action)}};
}

Decision Redecider::operator()(const MessageSent& event) const {
  if (event.turn) return redecide_turn(event, *event.turn);
  if (const auto* terms = at<CouncilOpened>(1)) return redecide_proposal(event, *terms);
  const bool is_direct = event.audience == Audience::direct && !event.recipients.empty();
  return decide(context, Send{.message = event.message,
                              .fleet = event.fleet,
                              .sender = event.sender,
                              .recipient = is_direct ? event.recipients.front() : everyone(),
                              .type = event.type,
                              .payload = event.payload,
                              .correlation = event.correlation});
}

Decision Redecider::operator()(const MessageSeen& event) const {
  return decide(context, See{.message = event.message, .agent = event.agent});
}

Decision Redecider::operator()(const MessageAcknowledged& event) const {
  return decide(context, Acknowledge{.message = event.message, .agent = event.agent});
}

Decision Redecider::operator()(const ReceiptWritten& event) const {
  return decide(context, WriteReceipt{event});
}

}  // namespace meshledger::mesh
