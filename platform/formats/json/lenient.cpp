#include "platform/formats/json/lenient.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "platform/formats/json/index.hpp"
#include "platform/formats/json/json.hpp"
#include "platform/formats/json/outline.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/limits.hpp"

namespace meshledger {
namespace {

std::string with_breaks_escaped(std::string_view text) {
  std::string json;
  for (bool is_in_string = false, is_escaped = false; const char byte : text) {
    if (is_in_string && static_cast<unsigned char>(byte) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      json += byte;
    }
    if (byte == '"' && !is_escaped) is_in_string = !is_in_string;
    is_escaped = byte == '\\' && !is_escaped;
  }
  return json;
}

/// The parser keeps the last value of a repeated key, which need not be the one that was meant.
std::optional<std::string> check_repeated_keys(std::string_view text, const Json& parsed) {
  if (!parsed.is_object() || outline_of(text).has_comments) return std::nullopt;
  const auto parts = parts_of(first_value_in(text));
  if (parts.size() == as_object(parsed).size()) return std::nullopt;
  const JsonIndex members{as_object(parsed)};
  for (const auto& [key, written] : parts) {
    if (const auto value = parse_settings_json(written);
        value && !is_same_json(*value, members.value_of(key)))
      return fmt::format("'{}' has two values", start_of(key, limits::quoted_key_bytes));
  }
  return std::nullopt;
}

/// The text is first read as it is, since a quote in a comment would mislead the escaping.
ParsedJson parse_loosely(std::string_view text) {
  std::string escaped;
  auto json = parse_settings_json(text);
  if (!json) {
    text = escaped = with_breaks_escaped(text);
    json = parse_settings_json(text);
  }
  if (auto error = json ? check_repeated_keys(text, *json) : std::nullopt)
    return ParsedJson::failure(*std::move(error));
  return json;
}

std::string_view without_opening_fence(std::string_view text) {
  const auto skip_ticks = [&text] {
    text.remove_prefix(std::min(text.find_first_not_of("` \t"), text.size()));
  };
  skip_ticks();
  if (constexpr std::string_view language = "json";
      folded(text.substr(0, language.size())) == language)
    text.remove_prefix(language.size());
  skip_ticks();
  return text;
}

std::string_view without_closing_fence(std::string_view text) {
  return text.substr(0, text.find_last_not_of("`~ \t\r\n") + 1);
}

}  // namespace

ParsedJson parse_only_object(std::string_view text) {
  text = without_byte_order_mark(text);
  const auto brace = text.find('{');
  if (brace == std::string_view::npos) return parse_json(text);
  auto object = without_opening_fence(text.substr(text.rfind('\n', brace) + 1));
  if (text.find("```") < brace) object = object.substr(0, object.find("```", object.rfind('}')));
  return parse_loosely(without_closing_fence(object));
}

std::optional<std::string_view> last_object_in(std::string_view text, std::size_t most_bytes) {
  text = without_closing_fence(without_byte_order_mark(text));
  const auto last_line = without_opening_fence(text.substr(text.rfind('\n') + 1));
  text.remove_prefix(text.size() - std::min(text.size(), most_bytes));
  auto before = text.ends_with('}') ? text : std::string_view{};
  for (std::size_t tried = 0; tried < limits::report_starts && !before.empty(); ++tried) {
    const auto line = before.rfind('\n') + 1;
    const auto object = without_opening_fence(text.substr(line));
    if (object.starts_with('{') && parse_loosely(object)) return object;
    before = before.substr(0, line == 0 ? 0 : line - 1);
  }
  return last_line.starts_with('{') ? std::optional{last_line} : std::nullopt;
}

}  // namespace meshledger
