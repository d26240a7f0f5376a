#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "inspect/meshfleet/field.hpp"
#include "schema/states.hpp"

/// MeshFleet stores no discussion, only messages and receipts from which its course is derived.
namespace meshledger::inspect::discussion {

/// The payload of a turn.
struct Envelope {
  struct Policy {
    std::array<std::string, 2> participants;
    std::int64_t max_turns = 0;
    std::int64_t turn_timeout = 0;
    double deadline = 0;
  };

  std::string version;
  std::string discussion;
  std::string attempt;
  std::int64_t turn = 0;
  std::optional<std::string> reply_to;
  std::string kind;
  bool closes = false;
  std::optional<Policy> policy{};

  /// Nothing if the message's payload is none.
  static std::optional<Envelope> in(Field message);

  bool is_root_shaped() const { return turn == 1 && !reply_to; }
};

/// The action of a receipt that reads `discussion.wake.STATE.v1:TURN:ATTEMPT`.
struct WakeAction {
  WakeState state{};
  std::int64_t turn = 0;
  std::string attempt;

  static std::optional<WakeAction> parse(std::string_view action);
};

/// Whether an action reads `discussion.turn.sent.v1:1:ATTEMPT`, with the attempt of `root`.
bool is_sending_of(const Envelope& root, std::string_view action);

}  // namespace meshledger::inspect::discussion
