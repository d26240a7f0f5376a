#include "platform/formats/json/outline.hpp"

#include <algorithm>
#include <utility>

#include "platform/formats/json/json.hpp"

namespace meshledger {
namespace {

/// Takes the next string, word or bracket off `text`. Empty at the end.
std::string_view take_token(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,:"), text.size()));
  std::size_t size = 1;
  if (text.starts_with('"')) {
    size += end_of_string(text, 0);
  } else if (text.find_first_not_of("{}[]") == 0) {
    size = text.find_first_of(" \t\r\n,}]");
  }
  const auto token = text.substr(0, size);
  text.remove_prefix(token.size());
  return token;
}

/// Takes the next value off `text`. Empty at the end.
std::string_view take_value(std::string_view& text) {
  const auto first = take_token(text);
  std::size_t depth = 0;
  for (auto token = first; !token.empty(); token = take_token(text)) {
    if (token == "{" || token == "[") ++depth;
    if (token == "}" || token == "]") --depth;
    if (depth == 0) break;
  }
  return {first.begin(), text.begin()};
}

}  // namespace

std::size_t end_of_string(std::string_view text, std::size_t opening) {
  auto place = opening + 1;
  while (place < text.size() && text[place] != '"') place += text[place] == '\\' ? 2U : 1U;
  return std::min(place, text.size());
}

Outline outline_of(std::string_view text) {
  Outline outline;
  std::size_t depth = 0;
  std::string_view last_string;
  std::size_t id_start = 0;
  for (std::size_t place = 0; place < text.size(); ++place) {
    const char character = text[place];
    if (depth == 1 && id_start > 0 && (character == ',' || character == '}')) {
      outline.id = text.substr(id_start, place - id_start);
      id_start = 0;
    }
    if (character == '"') {
      const auto opening = std::exchange(place, end_of_string(text, place));
      last_string = text.substr(opening, place + 1 - opening);
    } else if (character == '/') {
      outline.has_comments = true;
    } else if (character == ':') {
      outline.last_key = last_string;
      if (depth == 1 && last_string == R"("id")") id_start = place + 1;
    } else if (character == '{' || character == '[') {
      ++depth;
    } else if ((character == '}' || character == ']') && depth > 0) {
      --depth;
    }
  }
  outline.is_balanced = depth == 0;
  return outline;
}

bool has_more_values(std::string_view text, std::size_t most) {
  if (text.size() < most) return false;
  std::size_t values = 1;
  for (std::size_t place = 0; place < text.size() && values <= most; ++place) {
    const char character = text[place];
    if (character == '"') place = end_of_string(text, place);
    if (character == ',' || character == '[' || character == '{') ++values;
  }
  return values > most;
}

std::string_view first_value_in(std::string_view text) { return take_value(text); }

std::vector<WrittenPart> parts_of(std::string_view value) {
  const bool has_keys = value.starts_with('{');
  if (!has_keys && !value.starts_with('[')) return {};
  std::vector<WrittenPart> parts;
  for (auto rest = value.substr(1, value.size() - 2);;) {
    const auto key = parse_json(has_keys ? take_token(rest) : "null");
    const auto part = take_value(rest);
    if (part.empty()) return parts;
    parts.push_back({.key = std::string{key ? text_in(*key) : ""}, .value = part});
  }
}

}  // namespace meshledger
