#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <boost/json/value.hpp>

#include "mesh/core/decision.hpp"
#include "platform/concepts.hpp"

namespace meshledger {

using Json = boost::json::value;
using JsonArray = boost::json::array;
/// Keeps its keys in the order in which they were added.
using JsonObject = boost::json::object;

/// Up to this, every reader of JSON takes a whole number for the same one.
inline constexpr std::int64_t largest_exact_integer = latest_milliseconds;

/// The JSON of a value of ours. An absent one is null.
template <class Value>
Json to_json(Value&& value) {
  using T = std::remove_cvref_t<Value>;
  if constexpr (Optional<T>) {
    return value ? to_json(*value) : Json();
  } else if constexpr (Identifier<T>) {
    return Json(value.str());
  } else if constexpr (State<T>) {
    return Json(name_of(value));
  } else if constexpr (std::same_as<T, Time>) {
    return Json(to_milliseconds(value));
  } else if constexpr (List<T>) {
    JsonArray items;
    for (const auto& item : value) items.push_back(to_json(item));
    return items;
  } else {
    return Json(std::forward<Value>(value));
  }
}

/// One key of an object that is being made.
struct JsonField {
  template <class Value>
  JsonField(std::string_view name, Value&& given)
      : key{name}, value(to_json(std::forward<Value>(given))) {
    is_left_out = Optional<std::remove_cvref_t<Value>> && value.is_null();
  }

  std::string_view key;
  /// Mutable, so that it can be moved out of an initializer list.
  mutable Json value;
  bool is_left_out = false;
};

/// `base` with the fields added. One whose value is an empty std::optional is left out.
JsonObject object_of(std::initializer_list<JsonField> fields, JsonObject base = {});

/// Null if `json` is no object, or lacks the key.
const Json& member_of(const Json& json, std::string_view key);
/// Nothing if `json` is no string.
std::optional<std::string_view> string_in(const Json& json);
/// Empty if `json` is no string.
inline std::string_view text_in(const Json& json) { return string_in(json).value_or(""); }
/// Null unless each key leads to an object that has the next.
const Json& member_at(const Json& json, std::initializer_list<std::string_view> path);
/// Empty if `json` is no array.
const JsonArray& items_in(const Json& json);
/// Nothing if `json` is no number.
std::optional<double> number_in(const Json& json);
/// Whether `json` is a string that is not blank.
bool is_filled(const Json& json);
/// The object's first key that is none of these.
std::optional<std::string_view> stray_key_of(const JsonObject& object,
                                             std::initializer_list<std::string_view> known);

/// As JavaScript writes it, which MeshFleet's hashes rest on. Infinity is 1e999.
std::string text_of_number(double number);

/// One compact line. Bytes that are not UTF-8 become U+FFFD.
std::string to_text(const Json& json);

/// Refuses broken JSON, invalid UTF-8, deep nesting and too many values, naming the cause and the
/// nearest key.
Outcome<Json> parse_json(std::string_view text);
/// Also refuses what readers could take in different ways: a repeated key, a whole number that is
/// too large to be exact, and a fraction that rounds to a whole number.
Outcome<Json> parse_unambiguous_json(std::string_view text);
/// The same as `parse_json` for what JavaScript wrote, whose strings may be cut in the middle of a
/// character. Such a half becomes U+FFFD.
Outcome<Json> parse_javascript_json(std::string_view text);
/// The same for a whole ledger, which may have as many values as its size makes plausible.
Outcome<Json> parse_ledger_json(std::string_view text);
/// The same as `parse_json` for a settings file, which may have comments and trailing commas.
Outcome<Json> parse_settings_json(std::string_view text);

}  // namespace meshledger
