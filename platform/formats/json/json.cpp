#include "platform/formats/json/json.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <boost/json/serializer.hpp>

#include "platform/formats/unicode.hpp"

namespace meshledger {
namespace {

/// Boost's own, but for the numbers, of which it would write one half as 5E-1.
class Serializer {
 public:
  void add(const Json& json) {
    if (const auto* object = json.if_object()) {
      add_each('{', *object, '}');
    } else if (const auto* array = json.if_array()) {
      add_each('[', *array, ']');
    } else if (json.is_double()) {
      text += text_of_number(json.get_double());
    } else {
      scalars_.reset(&json);
      drain();
    }
  }

  std::string text;

 private:
  void add(const JsonObject::value_type& member) {
    scalars_.reset(member.key());
    drain();
    text += ':';
    add(member.value());
  }

  void add_each(char opening, const auto& elements, char closing) {
    text += opening;
    for (const auto& element : elements) {
      if (&element != elements.begin()) text += ',';
      add(element);
    }
    text += closing;
  }

  void drain() {
    while (!scalars_.done()) text += scalars_.read(buffer_.data(), buffer_.size());
  }

  boost::json::serializer scalars_;
  std::array<char, 1024> buffer_{};
};

}  // namespace

JsonObject object_of(std::initializer_list<JsonField> fields, JsonObject base) {
  base.reserve(base.size() + fields.size());
  for (const auto& field : fields) {
    if (!field.is_left_out) base.insert_or_assign(field.key, std::move(field.value));
  }
  return base;
}

const Json& member_of(const Json& json, std::string_view key) {
  static const Json null;
  const auto* member = json.is_object() ? json.get_object().if_contains(key) : nullptr;
  return member != nullptr ? *member : null;
}

std::optional<std::string_view> string_in(const Json& json) {
  if (!json.is_string()) return std::nullopt;
  return json.get_string();
}

const Json& member_at(const Json& json, std::initializer_list<std::string_view> path) {
  const auto* member = &json;
  for (const auto key : path) member = &member_of(*member, key);
  return *member;
}

const JsonArray& items_in(const Json& json) {
  static const JsonArray none;
  return json.is_array() ? json.get_array() : none;
}

std::optional<double> number_in(const Json& json) {
  if (!json.is_number()) return std::nullopt;
  return json.to_number<double>();
}

bool is_filled(const Json& json) { return !is_blank(text_in(json)); }

std::optional<std::string_view> stray_key_of(const JsonObject& object,
                                             std::initializer_list<std::string_view> known) {
  for (const auto& member : object) {
    if (std::ranges::count(known, std::string_view{member.key()}) == 0) return member.key();
  }
  return std::nullopt;
}

std::string text_of_number(double number) {
  if (std::isnan(number)) return "null";
  if (number < 0) return '-' + text_of_number(-number);
  if (std::isinf(number)) return "1e999";
  if (number == 0) return "0";

  std::array<char, 32> buffer{};
  const std::string shortest{
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::scientific).ptr};
  auto digits = shortest.substr(0, shortest.find('e'));
  const int exponent = std::stoi(shortest.substr(digits.size() + 1));
  if (exponent < -6 || exponent > 20) return fmt::format("{}e{:+}", digits, exponent);

  std::erase(digits, '.');
  if (exponent < 0) return fmt::format("0.{:0>{}}{}", "", -exponent - 1, digits);
  const auto whole = static_cast<std::size_t>(exponent) + 1;
  return digits.size() > whole ? digits.insert(whole, ".") : fmt::format("{:0<{}}", digits, whole);
}

std::string to_text(const Json& json) {
  Serializer serializer;
  serializer.add(json);
  return as_utf8(std::move(serializer.text));
}

}  // namespace meshledger
