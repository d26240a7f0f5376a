#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "schema/events.hpp"

namespace meshledger {

/// JSON that we write, which keeps its keys in order.
using Json = nlohmann::ordered_json;

/// JSON that others wrote. An ordered object would take quadratic time to parse.
using JsonInput = nlohmann::json;

/// Bytes that are not UTF-8 become U+FFFD. With `indent` below 0 the text is one compact line.
std::string to_text(const Json& json, int indent = -1);

/// Gives `object` the key only if there is a value.
template <class T>
void set_if_present(Json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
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
