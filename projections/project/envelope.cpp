#include "projections/project/envelope.hpp"

#include "platform/formats/json/json.hpp"

namespace meshledger::projections {

std::optional<std::string> envelope_of(const MessageSent& message) {
  if (!message.turn || !message.correlation || message.recipients.empty()) return std::nullopt;
  const auto& turn = *message.turn;
  auto envelope = object_of({{envelope_key, envelope_version},
                             {"discussion_id", message.correlation},
                             {"turn", turn.number},
                             {"attempt_id", turn.attempt},
                             {"reply_to", to_json(turn.reply_to)},
                             {"kind", message.type},
                             {"body", message.payload.content()},
                             {"close", turn.closes}});
  if (turn.policy) {
    set_member(envelope, "policy",
               object_of({{"participants", std::vector{message.sender, message.recipients.front()}},
                          {"max_turns", turn.policy->max_turns},
                          {"conversation_deadline", turn.policy->deadline},
                          {"turn_timeout_ms", turn.policy->turn_timeout.count()}}));
  }
  return to_verbatim_text(std::move(envelope));
}

}  // namespace meshledger::projections
