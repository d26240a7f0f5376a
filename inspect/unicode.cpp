#include "inspect/unicode.hpp"

#include <functional>
#include <numeric>

#include <boost/locale/encoding_utf.hpp>

namespace meshledger {

std::u32string characters_of(std::string_view text) {
  // The library's own loop drops the byte after a cut-off character, which may be a closing quote.
  namespace utf = boost::locale::utf;
  std::u32string characters;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* start = next;
    const auto character = utf::utf_traits<char>::decode(next, text.end());
    const bool is_valid = utf::is_valid_codepoint(character);
    characters += is_valid ? character : U'\uFFFD';
    if (!is_valid) next = start + 1;
  }
  return characters;
}

std::string as_utf8(std::string text) {
  const bool is_ascii =
      (std::reduce(text.begin(), text.end(), char{}, std::bit_or<char>{}) & 0x80) == 0;
  return is_ascii ? std::move(text) : utf8_of(characters_of(text));
}

std::string utf8_of(const std::u32string& characters) {
  return boost::locale::conv::utf_to_utf<char>(characters);
}

std::string start_of(std::string_view text, std::size_t most_bytes) {
  // With the rest of a character that straddles the limit, so that it is dropped and not mangled.
  auto start = as_utf8(std::string{text.substr(0, most_bytes + 3)});
  if (start.size() <= most_bytes) return start;
  auto end = most_bytes;
  while (boost::locale::utf::utf_traits<char>::is_trail(start[end])) --end;
  start.resize(end);
  return start;
}

bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\n\v\f\r") == std::string_view::npos;
}

}  // namespace meshledger
