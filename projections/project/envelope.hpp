#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "schema/events.hpp"

/// The JSON in which MeshFleet's callers read a discussion's turn, as its message's payload.
namespace meshledger::projections {

inline constexpr std::string_view envelope_key = "$meshfleet";
inline constexpr std::string_view envelope_version = "discussion/v1";

/// Nothing if the message is no turn.
std::optional<std::string> envelope_of(const MessageSent& message);

/// What a recipient reads: the envelope, or else the payload as it was sent.
inline std::string payload_of(const MessageSent& message) {
  auto envelope = envelope_of(message);
  return envelope ? *std::move(envelope) : std::string{message.payload.content()};
}

}  // namespace meshledger::projections
