#include "platform/formats/json/repairs.hpp"

#include <algorithm>
#include <charconv>

#include "platform/formats/json/outline.hpp"

namespace meshledger {
namespace {

/// The UTF-16 unit that an escape at the start of `text` stands for, or 0.
unsigned unit_in(std::string_view text) {
  unsigned unit = 0;
  if (text.starts_with("\\u") && text.size() >= 6)
    std::from_chars(&text[2], text.data() + 6, unit, 16);
  return unit;
}

/// The length of the comment that `text` starts with, or 0. One that is never closed is too long.
std::size_t comment_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (!text.starts_with("/*")) return 0;
  return std::min(text.find("*/", 2), text.size()) + 2;
}

}  // namespace

std::string without_lone_surrogates(std::string text) {
  const auto half_at = [&text](std::size_t place) {
    return unit_in(std::string_view{text}.substr(place)) & 0xfc00U;
  };
  constexpr unsigned leading = 0xd800;
  constexpr unsigned trailing = 0xdc00;
  for (auto place = text.find('\\'); place != std::string::npos;
       place = text.find('\\', place + 2)) {
    if (half_at(place) == leading && half_at(place + 6) == trailing) {
      place += 6;
    } else if (half_at(place) == leading || half_at(place) == trailing) {
      text.replace(place + 2, 4, "fffd");
    }
  }
  return text;
}

std::string without_comments_and_trailing_commas(std::string text) {
  // The last two characters that are neither space nor comment, and the place of the last.
  char last = '[';
  char before_last = '[';
  std::size_t last_place = 0;
  for (std::size_t place = 0; place < text.size(); ++place) {
    const char character = text[place];
    if (const auto length = comment_length(std::string_view{text}.substr(place)); length > 0) {
      const auto end = std::min(place + length, text.size());
      std::replace_if(&text[place], &text[end], [](char byte) { return byte != '\n'; }, ' ');
      // A comment that is never closed becomes such a string, so that the text is still cut off.
      if (place + length > end) {
        text.back() = '"';
        break;
      }
    } else if (std::string_view{" \t\r\n"}.find(character) == std::string_view::npos) {
      const bool follows_value = before_last != '[' && before_last != '{' && before_last != ',';
      if ((character == ']' || character == '}') && last == ',' && follows_value)
        text[last_place] = ' ';
      before_last = std::exchange(last, character);
      last_place = place;
      if (character == '"') place = end_of_string(text, place);
    }
  }
  return text;
}

std::string with_overflows_marked(std::string text, bool (*overflows)(std::string_view number)) {
  constexpr std::string_view numeric = "0123456789+-.eE";
  for (std::size_t place = 0; place < text.size(); ++place) {
    if (text[place] == '"') {
      place = end_of_string(text, place);
    } else if (text[place] >= '0' && text[place] <= '9') {
      const auto length = std::min(text.find_first_not_of(numeric, place), text.size()) - place;
      auto number = text.substr(place, length);
      std::ranges::replace(number, 'E', 'e');
      if (overflows(number)) number = "1E1";
      number.resize(length, ' ');
      text.replace(place, length, number);
      place += length - 1;
    }
  }
  return text;
}

}  // namespace meshledger
