#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "platform/formats/json/json.hpp"
#include "platform/formats/quoting.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger {
namespace {

void append_json(std::string& text, const Json& json);

void append_json(std::string& text, const JsonObject& object) {
  text += '{';
  for (const auto& member : object) {
    if (&member != object.data()) text += ',';
    append_quoted(text, member.first);
    text += ':';
    append_json(text, member.second);
  }
  text += '}';
}

void append_json(std::string& text, const JsonArray& array) {
  text += '[';
  for (const auto& item : array) {
    if (&item != array.data()) text += ',';
    append_json(text, item);
  }
  text += ']';
}

void append_json(std::string& text, const Json& json) {
  if (json.is_string()) {
    append_quoted(text, as_string(json));
  } else if (json.is_object()) {
    append_json(text, as_object(json));
  } else if (json.is_array()) {
    append_json(text, as_array(json));
  } else if (json.is_number_float()) {
    text += text_of_number(json.get<double>());
  } else if (json.is_number_unsigned()) {
    text += std::to_string(json.get<std::uint64_t>());
  } else if (json.is_number()) {
    text += std::to_string(json.get<std::int64_t>());
  } else if (json.is_boolean()) {
    text += json.get<bool>() ? "true" : "false";
  } else {
    text += "null";
  }
}

std::string compact_text_of(const auto& value) {
  std::string text;
  append_json(text, value);
  return text;
}

}  // namespace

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

std::string to_text(const Json& json) { return as_utf8(compact_text_of(json)); }
std::string to_text(const JsonObject& object) { return as_utf8(compact_text_of(object)); }
std::string to_text(const JsonArray& array) { return as_utf8(compact_text_of(array)); }
std::string to_verbatim_text(const Json& json) { return compact_text_of(json); }

}  // namespace meshledger
