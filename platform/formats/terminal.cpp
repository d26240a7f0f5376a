#include "platform/formats/terminal.hpp"

#include <algorithm>
#include <cstdint>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "platform/formats/unicode.hpp"

namespace meshledger {
namespace {

bool steers_the_terminal(char32_t character) {
  const auto within = [character](char32_t first, char32_t last) {
    return character >= first && character <= last;
  };
  const bool is_control = within(0, 0x1f) || within(0x7f, 0x9f);
  const bool breaks_or_reorders = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  return is_control || breaks_or_reorders;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; }))
    return std::string{text};
  std::u32string shown;
  for (const char32_t character : characters_of(text)) {
    if (steers_the_terminal(character)) {
      shown += characters_of(fmt::format("\\u{:04x}", std::uint32_t{character}));
    } else {
      shown += character;
    }
  }
  return utf8_of(shown);
}

std::string printable_lines(std::string_view text, std::string_view margin) {
  std::string lines;
  do {
    auto line = std::string{text.substr(0, text.find('\n'))};
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.pop_back();
    lines += fmt::format("{}{}\n", margin, printable(boost::replace_all_copy(line, "\t", "    ")));
  } while (!text.empty());
  return lines;
}

std::string first_characters(std::string_view text, std::size_t count) {
  return utf8_of(characters_of(text).substr(0, count));
}

std::string last_characters(std::string_view text, std::size_t count) {
  const auto characters = characters_of(text);
  return utf8_of(characters.substr(characters.size() - std::min(count, characters.size())));
}

std::string cut(std::string_view text, std::size_t count) {
  if (text.size() <= count || characters_of(text).size() <= count) return std::string{text};
  return first_characters(text, count - 1) + "…";
}

std::string columns(const std::vector<std::vector<std::string>>& rows) {
  // A longer cell runs over, or it would pad every other row to its length.
  constexpr std::size_t widest = 200;
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      const auto width = width_of(printable(row[column]));
      if (width <= widest) widths[column] = std::max(widths[column], width);
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto cell = printable(row[column]);
      line +=
          cell + std::string(widths[column] - std::min(widths[column], width_of(cell)) + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

}  // namespace meshledger
