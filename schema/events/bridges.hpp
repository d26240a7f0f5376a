#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/ids.hpp"
#include "schema/position.hpp"
#include "schema/states.hpp"
#include "schema/text.hpp"

// The events of A2A and of file mailboxes as values. bridges.fbs documents their fields.
namespace meshledger {

struct A2aPart {
  Text content;
  bool is_data = false;
  bool operator==(const A2aPart&) const = default;
};

struct A2aMessageReceived {
  FleetId task;
  std::optional<std::string> addressee{};
  std::string context;
  std::string message;
  std::vector<A2aPart> parts;
  bool operator==(const A2aMessageReceived&) const = default;
};

struct LetterFiled {
  std::string letter;
  std::string sender;
  std::string recipient;
  LetterType type{};
  std::optional<std::string> reply_to{};
  std::optional<AutomaticReply> automatic{};
  std::optional<Text> subject{};
  Text body;
  bool was_found = false;
  bool operator==(const LetterFiled&) const = default;
};

struct LetterRead {
  Position filing;
  bool operator==(const LetterRead&) const = default;
};

}  // namespace meshledger
