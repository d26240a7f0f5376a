#include "projections/project/envelope.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace meshledger::projections {

std::optional<std::string> envelope_of(const MessageSent& message) {
  if (!message.turn || !message.correlation || message.recipients.empty()) return std::nullopt;
  const auto& turn = *message.turn;
  boost::json::object envelope{{envelope_key, envelope_version},
                               {"discussion_id", message.correlation->str()},
                               {"turn", turn.number},
                               {"attempt_id", turn.attempt.str()},
                               {"reply_to", nullptr},
                               {"kind", name_of(message.type)},
                               {"body", message.payload.content()},
                               {"close", turn.closes}};
  if (turn.reply_to) envelope["reply_to"] = turn.reply_to->str();
  if (turn.policy) {
    envelope["policy"] = {{"participants", boost::json::array{message.sender.str(),
                                                              message.recipients.front().str()}},
                          {"max_turns", turn.policy->max_turns},
                          {"conversation_deadline", to_milliseconds(turn.policy->deadline)},
                          {"turn_timeout_ms", turn.policy->turn_timeout.count()}};
  }
  return boost::json::serialize(envelope);
}

}  // namespace meshledger::projections
