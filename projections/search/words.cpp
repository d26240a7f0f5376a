#include "projections/search/words.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <utf8proc.h>

#include "platform/formats/bytes.hpp"

namespace meshledger::projections {
namespace {

using boost::locale::conv::utf_to_utf;

/// The scripts that put no space between words, or none before a word's ending.
constexpr std::array<std::pair<char32_t, char32_t>, 7> unspaced_scripts{{
    {0x0e00, 0x0eff},    // Thai, Lao
    {0x1000, 0x109f},    // Myanmar
    {0x1780, 0x17ff},    // Khmer
    {0x2e80, 0x9fff},    // Han, kana
    {0xac00, 0xd7af},    // Hangul
    {0xf900, 0xfaff},    // More Han
    {0x20000, 0x3ffff},  // Rare Han
}};

/// Unicode takes these apart into no letter and mark, so the tokenizer would leave them.
constexpr std::u32string_view stroked = U"łđøħı";
constexpr std::u32string_view unstroked = U"ldohi";

/// NFKC, with case folded and invisible characters dropped.
std::u32string folded(std::string text) {
  std::ranges::replace(text, '\0', ' ');
  const auto valid = utf_to_utf<char>(text);
  const std::unique_ptr<std::uint8_t, void (*)(void*)> result{
      utf8proc_NFKC_Casefold(as_octets(valid).data()), std::free};
  if (!result) throw std::bad_alloc{};
  return utf_to_utf<char32_t>(result.get());
}

/// A pasted log has `ESC[31m` right before its words.
std::u32string without_colours(std::u32string text) {
  for (auto place = text.find(U"\x1b["); place != std::u32string::npos;
       place = text.find(U"\x1b[", place + 1)) {
    const auto end = text.find_first_not_of(U"0123456789;", place + 2);
    if (end != std::u32string::npos && text[end] == 'm') text[end] = ' ';
  }
  return text;
}

/// SQLite takes the emoji that it does not know for letters, so symbols are set apart too.
bool stands_alone(char32_t character) {
  const auto holds_it = [=](const auto& range) {
    return range.first <= character && character <= range.second;
  };
  return character >= unspaced_scripts.front().first &&
         (std::ranges::any_of(unspaced_scripts, holds_it) ||
          utf8proc_category(static_cast<utf8proc_int32_t>(character)) == UTF8PROC_CATEGORY_SO);
}

/// Makes a word of each character of an unspaced script, and so a phrase of any run of them.
std::string spaced(const std::u32string& text) {
  std::u32string words;
  for (const auto character : text) {
    if (stands_alone(character)) {
      words += {U' ', character, U' '};
    } else {
      const auto stroke = stroked.find(character);
      words += stroke == std::u32string_view::npos ? character : unstroked[stroke];
    }
  }
  return utf_to_utf<char>(words);
}

}  // namespace

std::string searchable(const std::string& text) { return spaced(without_colours(folded(text))); }

std::vector<std::string> phrases_in(const std::string& query) {
  std::vector<std::u32string> parts;
  boost::split(parts, folded(query), boost::is_any_of(std::u32string{U" \t\r\n\",;、。"}));
  std::vector<std::string> phrases;
  std::ranges::transform(parts, std::back_inserter(phrases), spaced);
  return phrases;
}

}  // namespace meshledger::projections
