#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "mesh/decision.hpp"

namespace meshledger {

/// JSON that we write, which keeps its keys in order.
using Json = nlohmann::ordered_json;

/// JSON that others wrote. An ordered object would take quadratic time to parse.
using JsonInput = nlohmann::json;

/// Bytes that are not UTF-8 become U+FFFD. With `indent` below 0 the text is one compact line.
std::string to_text(const Json& json, int indent = -1);

/// `text` with U+FFFD for its bytes that are not UTF-8.
std::string as_utf8(std::string text);

bool is_blank(std::string_view text);

/// Refuses broken JSON, invalid UTF-8 and deep nesting, naming the cause and the nearest key.
Outcome<JsonInput> parse_json(std::string_view text);

/// What the brackets and quotes of a JSON text show, even if it cannot be parsed.
struct Outline {
  std::size_t depth = 0;
  bool is_balanced = false;
  /// The last key met, with its quotes.
  std::string_view last_key;
  /// The text of the outermost object's "id".
  std::string_view id;
};

Outline outline_of(std::string_view text);

/// Gives `object` the key only if there is a value.
template <class T>
void set_if_present(Json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class Tag>
void to_json(Json& json, const Id<Tag>& id) {
  json = id.str();
}

namespace wire {
template <State S>
void to_json(Json& json, S state) {
  json = name_of(state);
}
}  // namespace wire

}  // namespace meshledger

template <>
struct nlohmann::adl_serializer<meshledger::Time> {
  static void to_json(meshledger::Json& json, meshledger::Time time) {
    json = meshledger::to_milliseconds(time);
  }
};
