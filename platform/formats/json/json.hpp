#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <nlohmann/json.hpp>

#include "platform/concepts.hpp"
#include "platform/formats/json/json_fwd.hpp"

/// Building, reading, writing and parsing JSON values. The functions are defined out of line,
/// because the library's own are templates that each source file would compile again.
namespace meshledger {

static_assert(std::same_as<JsonObject, Json::object_t> && std::same_as<JsonArray, Json::array_t>);

/// Up to this, every reader of JSON takes a whole number for the same one.
inline constexpr std::int64_t largest_exact_integer = (std::int64_t{1} << 53) - 1;

// Building

/// The conversions that `to_json` ends in.
namespace json_detail {
Json from(bool value);
Json from(std::int64_t value);
Json from(std::uint64_t value);
Json from(double value);
Json from(std::string_view value);
Json from(std::string&& value);
Json from(const JsonArray& value);
Json from(JsonArray&& value);
Json from(const JsonObject& value);
Json from(JsonObject&& value);
}  // namespace json_detail

/// An empty optional becomes null, a time its milliseconds, an enumerator what `name_of` calls it,
/// and an id what its `str` returns.
template <class Value>
Json to_json(Value&& value) {
  using T = std::remove_cvref_t<Value>;
  if constexpr (std::same_as<T, Json> || std::is_null_pointer_v<T>) {
    return Json(std::forward<Value>(value));
  } else if constexpr (std::same_as<T, JsonObject> || std::same_as<T, JsonArray> ||
                       std::same_as<T, bool> || std::floating_point<T> ||
                       std::same_as<Value, std::string>) {
    return json_detail::from(std::forward<Value>(value));
  } else if constexpr (std::signed_integral<T>) {
    return json_detail::from(std::int64_t{value});
  } else if constexpr (std::unsigned_integral<T>) {
    return json_detail::from(std::uint64_t{value});
  } else if constexpr (Optional<T>) {
    return value ? to_json(*std::forward<Value>(value)) : Json();
  } else if constexpr (std::is_enum_v<T>) {
    return json_detail::from(std::string_view{name_of(value)});
  } else if constexpr (std::same_as<T, std::chrono::sys_time<std::chrono::milliseconds>>) {
    return json_detail::from(value.time_since_epoch().count());
  } else if constexpr (List<T>) {
    JsonArray items;
    items.reserve(value.size());
    for (const auto& item : value) items.push_back(to_json(item));
    return json_detail::from(std::move(items));
  } else if constexpr (requires { value.str(); }) {
    return json_detail::from(std::string_view{value.str()});
  } else {
    return json_detail::from(std::string_view{value});
  }
}

/// One member of an object that `object_of` is making.
struct JsonField {
  template <class Value>
  JsonField(std::string_view name, Value&& given)
      : key{name}, value(to_json(std::forward<Value>(given))) {
    if constexpr (Optional<std::remove_cvref_t<Value>>) is_left_out = value.is_null();
  }
  // Without this, each length of string literal would instantiate the template.
  JsonField(std::string_view name, const char* given);
  JsonField(const JsonField& other);
  JsonField& operator=(const JsonField& other);
  ~JsonField();

  std::string_view key;
  /// Mutable, so that it can be moved out of an initializer list.
  mutable Json value;
  bool is_left_out = false;
};

/// A field whose value is an empty std::optional is left out.
JsonObject object_of(std::initializer_list<JsonField> fields);
/// `base` with the fields added or replaced.
JsonObject object_of(std::initializer_list<JsonField> fields, JsonObject base);

// Add members with the functions below. When JsonObject's own `[]`, `emplace`, `insert` and
// `reserve` outgrow the vector, they copy every value with all that is nested in it.

/// The value of the member, which is added as null if the object lacks it.
Json& ensure_member(JsonObject& object, std::string_view key);

/// Adds the member, or replaces its value.
template <class Value>
void set_member(JsonObject& object, std::string_view key, Value&& value) {
  auto json = to_json(std::forward<Value>(value));
  ensure_member(object, key).swap(json);
}

/// Adds the member without looking for its key, and so in constant time. The caller knows that the
/// key is new, or calls `merge_repeated_keys` afterwards.
void append_member(JsonObject& object, std::string_view key, Json value);
/// A repeated key keeps its first place and its last value, as in JavaScript.
void merge_repeated_keys(JsonObject& object);
/// Adds the members of `more` whose keys `object` lacks. `more` must have no key twice.
void add_missing_members(JsonObject& object, const JsonObject& more);

// Reading a value of any type

/// Null if `json` is no object, or lacks the key.
const Json& member_of(const Json& json, std::string_view key);
const Json& member_of(const JsonObject& object, std::string_view key);
/// Null unless each key leads to an object that has the next.
const Json& member_at(const Json& json, std::initializer_list<std::string_view> path);
/// A null pointer if the object lacks the key.
const Json* find_member(const JsonObject& object, std::string_view key);
Json* find_member(JsonObject& object, std::string_view key);
bool has_member(const JsonObject& object, std::string_view key);
/// The object's first key that is none of these.
std::optional<std::string_view> stray_key_of(const JsonObject& object,
                                             std::initializer_list<std::string_view> known);

/// Empty if `json` is no object.
const JsonObject& members_in(const Json& json);
/// Empty if `json` is no array.
const JsonArray& items_in(const Json& json);
/// Nothing if `json` is no string.
std::optional<std::string_view> string_in(const Json& json);
/// Empty if `json` is no string.
std::string_view text_in(const Json& json);
/// Nothing if `json` is no number.
std::optional<double> number_in(const Json& json);
/// Nothing unless `json` is a whole number that the type can hold. 1.0 is whole.
std::optional<std::int64_t> integer_in(const Json& json);
std::optional<std::uint64_t> unsigned_in(const Json& json);
/// Nothing if `json` is no boolean.
std::optional<bool> boolean_in(const Json& json);
/// Whether `json` is a string that is not blank.
bool is_filled(const Json& json);

/// Unlike `==`, this ignores the order of keys, and tells -1 from 2^64 - 1. 1 is the same as 1.0.
bool is_same_json(const Json& one, const Json& other);

// Reading a value whose type is known. These throw std::invalid_argument if it has another.

const JsonObject& as_object(const Json& json);
JsonObject& as_object(Json& json);
const JsonArray& as_array(const Json& json);
JsonArray& as_array(Json& json);
const std::string& as_string(const Json& json);
std::int64_t as_integer(const Json& json);

// Writing

/// As JavaScript writes it, which MeshFleet's hashes rest on. Infinity is 1e999.
std::string text_of_number(double number);

/// One compact line. Bytes that are not UTF-8 become U+FFFD. Use this and not `dump`, which throws
/// on such bytes and writes 1 as 1.0.
std::string to_text(const Json& json);
std::string to_text(const JsonObject& object);
std::string to_text(const JsonArray& array);
/// The same with the bytes of each string as they are, for a text that is stored and not shown.
std::string to_verbatim_text(const Json& json);

// Parsing

/// The value of a JSON text, or the reason why the text has none.
class [[nodiscard]] ParsedJson {
 public:
  explicit ParsedJson(Json value) : value_(std::move(value)) {}
  static ParsedJson failure(std::string error);

  explicit operator bool() const { return error_.empty(); }
  /// These throw std::invalid_argument with the error, if there is one.
  Json& operator*();
  const Json& operator*() const;
  Json* operator->() { return &**this; }
  const Json* operator->() const { return &**this; }
  /// Names the cause, the place and the nearest key. It quotes no value, since one may be secret.
  const std::string& error() const { return error_; }

 private:
  Json value_;
  std::string error_;
};

/// Fails on broken JSON, invalid UTF-8, deep nesting and too many values. A repeated key has its
/// last value, and a number that is too large for a double is infinite.
ParsedJson parse_json(std::string_view text);
/// Also fails on what readers could take in different ways: a repeated key, a whole number that is
/// too large to be exact, and a fraction that rounds to a whole number.
ParsedJson parse_unambiguous_json(std::string_view text);
/// The same as `parse_json` for what JavaScript wrote, whose strings may be cut in the middle of a
/// character. Such a half becomes U+FFFD.
ParsedJson parse_javascript_json(std::string_view text);
/// The same for a whole ledger, which may have as many values as its size makes plausible.
ParsedJson parse_ledger_json(std::string_view text);
/// The same as `parse_json` for a settings file, which may have comments and trailing commas.
ParsedJson parse_settings_json(std::string_view text);

}  // namespace meshledger
