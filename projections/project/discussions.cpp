
#include "mesh/discussions/discussion.hpp"
#include "platform/formats/json/json.hpp"
#include "projections/project/projector.hpp"

namespace meshledger::projections {
namespace {

struct WakeRow {
  DiscussionId discussion;
  std::uint32_t turn = 0;
  AgentId agent;
  MessageId head;
  Time deadline;
};

std::optional<WakeRow> unanswered_wake(sqlite::Database& database, const AttemptId& attempt) {
  return database.first<WakeRow>(
      "SELECT discussion_id, turn, agent_id, head_message_id, deadline FROM wakes"
      " WHERE attempt_id = ? AND reply_message_id IS NULL",
      attempt);
}

/// A note that is made from typed fields has no salt or digest behind it.
Text note_of(std::initializer_list<JsonField> fields) {
  return {{}, Text::Detached{.salt = {}, .content = to_verbatim_text(object_of(fields))}};
}

}  // namespace

void Projector::add_turn(const MessageSent& message, const Turn& turn) const {
  if (!turn.policy) {
    advance_wake(turn.attempt, WakeState::completed, message.message);
    return;
  }
  if (!message.correlation || message.recipients.empty()) return;
  database_.insert("discussions", {{"position", position_},
                                   {"id", message.correlation},
                                   {"fleet_id", message.fleet},
                                   {"root_message_id", message.message},
                                   {"asker", message.sender},
                                   {"peer", message.recipients.front()},
                                   {"max_turns", turn.policy->max_turns},
                                   {"deadline", turn.policy->deadline},
                                   {"turn_timeout_ms", turn.policy->turn_timeout.count()}});
  add_receipt({.message = message.message,
               .agent = message.sender,
               .action = fmt::format("discussion.turn.sent.v1:1:{}", turn.attempt)},
              "turn 1 sent");
}

void Projector::advance_wake(const AttemptId& attempt, WakeState state,
                             const std::optional<MessageId>& reply) const {
  const auto wake = unanswered_wake(database_, attempt);
  if (!wake) return;
  database_.run("UPDATE wakes SET state = ?, reply_message_id = ? WHERE attempt_id = ?", state,
                reply, attempt);

  auto note = note_of({{"discussion_id", wake->discussion},
                       {"head_message_id", wake->head},
                       {"deadline", wake->deadline},
                       {"reply_message_id", reply}});
  add_receipt(
      {.message = wake->head,
       .agent = wake->agent,
       .action = fmt::format("discussion.wake.{}.v1:{}:{}", name_of(state), wake->turn, attempt),
       .note = std::move(note)},
      fmt::format("turn {} {}", wake->turn, name_of(state)));
}

void Projector::end_wake(const AttemptEnded& ending) const {
  if (const auto wake = unanswered_wake(database_, ending.attempt)) {
    advance_wake(ending.attempt, mesh::state_after(ending, time_, wake->deadline));
  }
}

void Projector::operator()(const DiscussionEscalated& event) const {
  struct Opening {
    MessageId root;
    AgentId asker;
    std::uint32_t max_turns = 0;
  };
  const auto opening = database_.first<Opening>(
      "SELECT root_message_id, asker, max_turns FROM discussions WHERE id = ?", event.discussion);
  if (!opening) return;
  add_receipt({.message = opening->root,
               .agent = opening->asker,
               .action = "escalate_human",
               .note = note_of({{"discussion_id", event.discussion.str()},
                                {"reason", "budget_exhausted"},
                                {"status", "exhausted"},
                                {"head_message_id", event.head.str()},
                                {"turns_used", opening->max_turns},
                                {"max_turns", opening->max_turns}})},
              "escalate_human");
}

}  // namespace meshledger::projections
