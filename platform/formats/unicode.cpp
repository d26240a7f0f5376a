#include "platform/formats/unicode.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include <boost/locale/encoding_utf.hpp>
#include <utf8proc.h>

namespace meshledger {
namespace {

constexpr std::u32string_view spaces =
    U" \t\n\v\f\r\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009"
    U"\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";

bool is_ascii(std::string_view text) {
  return (std::reduce(text.begin(), text.end(), char{}, std::bit_or<char>{}) & 0x80) == 0;
}

bool is_visible(char byte) { return byte > ' ' && byte <= '~'; }

bool is_control(char32_t character) {
  const auto within = [character](char32_t first, char32_t last) {
    return character >= first && character <= last;
  };
  const bool is_direction_mark = character == 0x61c || within(0x200e, 0x200f);
  const bool breaks_or_reorders = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  return within(0, 0x1f) || within(0x7f, 0x9f) || is_direction_mark || breaks_or_reorders;
}

}  // namespace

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
  return is_ascii(text) ? std::move(text) : utf8_of(characters_of(text));
}

std::string utf8_of(const std::u32string& characters) {
  return boost::locale::conv::utf_to_utf<char>(characters);
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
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

std::size_t width_of(std::string_view text) {
  if (is_ascii(text)) return text.size();
  std::size_t width = 0;
  for (const auto character : characters_of(text))
    width += static_cast<std::size_t>(utf8proc_charwidth(static_cast<std::int32_t>(character)));
  return width;
}

bool is_blank(std::string_view text) {
  return std::ranges::none_of(text, is_visible) && trimmed(text).empty();
}

std::string trimmed(std::string_view text) {
  if (text.empty() || (is_visible(text.front()) && is_visible(text.back())))
    return std::string{text};
  auto characters = characters_of(text);
  characters.erase(characters.find_last_not_of(spaces) + 1);
  return utf8_of(characters.erase(0, characters.find_first_not_of(spaces)));
}

bool is_visible_ascii(std::string_view text) { return std::ranges::all_of(text, is_visible); }

bool is_plain_line(std::string_view text) {
  const auto characters = characters_of(text);
  return std::ranges::none_of(characters, is_control) && utf8_of(characters) == text;
}

bool is_invisible(char32_t character) {
  constexpr char32_t blank_braille = 0x2800;
  const auto& property = *utf8proc_get_property(static_cast<std::int32_t>(character));
  switch (property.category) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_CN:
    case UTF8PROC_CATEGORY_CO:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
      return true;
    case UTF8PROC_CATEGORY_ZS:
      return character != U' ';
    default:
      return property.ignorable != 0 || character == blank_braille;
  }
}

std::string folded(std::string_view text) {
  if (is_ascii(text)) {
    std::string plain{text};
    for (auto& byte : plain) {
      if (byte >= 'A' && byte <= 'Z') byte += 'a' - 'A';
      if (byte >= '\t' && byte <= '\r') byte = ' ';
    }
    return plain;
  }
  auto characters = characters_of(text);
  for (auto& character : characters) {
    character = spaces.find(character) == std::u32string_view::npos
                    ? static_cast<char32_t>(utf8proc_tolower(static_cast<std::int32_t>(character)))
                    : U' ';
    if (character == U'ς') character = U'σ';  // Both are Σ.
  }
  return utf8_of(characters);
}

std::size_t utf16_length(std::string_view text) {
  if (is_ascii(text)) return text.size();
  return boost::locale::conv::utf_to_utf<char16_t>(text.begin(), text.end()).size();
}

bool precedes_in_utf16(std::string_view one, std::string_view other) {
  // UTF-8 sorts alike, but for U+E000 to U+FFFF, which UTF-16 puts after its surrogate pairs.
  const auto rank = [](unsigned char byte) {
    return byte == 0xee || byte == 0xef ? byte + 0x10 : byte;
  };
  return std::ranges::lexicographical_compare(one, other, {}, rank, rank);
}

}  // namespace meshledger
