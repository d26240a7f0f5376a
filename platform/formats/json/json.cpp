#include "platform/formats/json/json.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include <fmt/format.h>

#include "platform/formats/json/index.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger {
namespace {

const Json& null_json() {
  static const Json null;
  return null;
}

[[noreturn]] void throw_wrong_type(const Json& json, std::string_view expected) {
  throw std::invalid_argument{fmt::format("expected {}, not {}", expected, json.type_name())};
}

template <class T, class Value>
auto& contents_of(Value& json, std::string_view expected) {
  auto* contents = json.template get_ptr<T*>();
  if (contents == nullptr) throw_wrong_type(json, expected);
  return *contents;
}

template <class Integer>
std::optional<Integer> whole_number_in(const Json& json) {
  const auto narrowed = [](auto number) {
    return std::in_range<Integer>(number) ? std::optional{static_cast<Integer>(number)}
                                          : std::nullopt;
  };
  if (json.is_number_unsigned()) return narrowed(json.get<std::uint64_t>());
  if (json.is_number_integer()) return narrowed(json.get<std::int64_t>());
  const auto number = number_in(json).value_or(NAN);
  using Limits = std::numeric_limits<Integer>;
  // As a double, the largest integer rounds up to one that is too large.
  if (std::trunc(number) != number || number < static_cast<double>(Limits::min()) ||
      number >= static_cast<double>(Limits::max()))
    return std::nullopt;
  return static_cast<Integer>(number);
}

bool is_same_number(const Json& one, const Json& other) {
  return number_in(one) == number_in(other) && integer_in(one) == integer_in(other) &&
         unsigned_in(one) == unsigned_in(other);
}

bool has_same_members(const JsonObject& one, const JsonObject& other) {
  if (one.size() != other.size()) return false;
  const JsonIndex index{other};
  return std::ranges::all_of(one, [&index](const JsonMember& member) {
    const auto* match = index.find(member.first);
    return match != nullptr && is_same_json(member.second, match->second);
  });
}

}  // namespace

const Json& member_of(const Json& json, std::string_view key) {
  return member_of(members_in(json), key);
}

const Json& member_of(const JsonObject& object, std::string_view key) {
  const auto* value = find_member(object, key);
  return value != nullptr ? *value : null_json();
}

const Json& member_at(const Json& json, std::initializer_list<std::string_view> path) {
  const auto* member = &json;
  for (const auto key : path) member = &member_of(*member, key);
  return *member;
}

const Json* find_member(const JsonObject& object, std::string_view key) {
  for (const auto& [name, value] : object) {
    if (name == key) return &value;
  }
  return nullptr;
}

Json* find_member(JsonObject& object, std::string_view key) {
  for (auto& [name, value] : object) {
    if (name == key) return &value;
  }
  return nullptr;
}

bool has_member(const JsonObject& object, std::string_view key) {
  return find_member(object, key) != nullptr;
}

std::optional<std::string_view> stray_key_of(const JsonObject& object,
                                             std::initializer_list<std::string_view> known) {
  for (const auto& member : object) {
    if (std::ranges::count(known, std::string_view{member.first}) == 0) return member.first;
  }
  return std::nullopt;
}

const JsonObject& members_in(const Json& json) {
  static const JsonObject none;
  return json.is_object() ? as_object(json) : none;
}

const JsonArray& items_in(const Json& json) {
  static const JsonArray none;
  return json.is_array() ? as_array(json) : none;
}

std::optional<std::string_view> string_in(const Json& json) {
  if (!json.is_string()) return std::nullopt;
  return as_string(json);
}

std::string_view text_in(const Json& json) { return string_in(json).value_or(""); }

std::optional<double> number_in(const Json& json) {
  if (!json.is_number()) return std::nullopt;
  return json.get<double>();
}

std::optional<std::int64_t> integer_in(const Json& json) {
  return whole_number_in<std::int64_t>(json);
}

std::optional<std::uint64_t> unsigned_in(const Json& json) {
  return whole_number_in<std::uint64_t>(json);
}

std::optional<bool> boolean_in(const Json& json) {
  if (!json.is_boolean()) return std::nullopt;
  return json.get<bool>();
}

bool is_filled(const Json& json) { return !is_blank(text_in(json)); }

bool is_same_json(const Json& one, const Json& other) {
  if (one.is_number()) return is_same_number(one, other);
  if (one.type() != other.type()) return false;
  if (one.is_object()) return has_same_members(as_object(one), as_object(other));
  if (one.is_array()) return std::ranges::equal(as_array(one), as_array(other), is_same_json);
  return string_in(one) == string_in(other) && boolean_in(one) == boolean_in(other);
}

const JsonObject& as_object(const Json& json) {
  return contents_of<const JsonObject>(json, "an object");
}

JsonObject& as_object(Json& json) { return contents_of<JsonObject>(json, "an object"); }

const JsonArray& as_array(const Json& json) {
  return contents_of<const JsonArray>(json, "an array");
}

JsonArray& as_array(Json& json) { return contents_of<JsonArray>(json, "an array"); }

const std::string& as_string(const Json& json) {
  return contents_of<const std::string>(json, "a string");
}

std::int64_t as_integer(const Json& json) {
  const auto integer = integer_in(json);
  if (!integer) throw_wrong_type(json, "an integer");
  return *integer;
}

}  // namespace meshledger
