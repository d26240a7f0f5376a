#include "platform/formats/json/lexer_input.hpp"

#include "platform/formats/json/outline.hpp"
#include "platform/formats/quoting.hpp"

namespace meshledger {

const char* JsonInput::after_quote(const char* quote) {
  const auto opening = static_cast<std::size_t>(quote - text_.begin());
  if (opening < string_end_) return quote + 1;

  skipped_.clear();
  const auto rest = text_.substr(opening + 1);
  const auto length = append_unescaped_ascii(skipped_, rest);
  if (!rest.substr(length).starts_with('"')) {
    string_end_ = end_of_string(text_, opening + length) + 1;
    return quote + 1;
  }
  bytes_skipped_ += length;
  string_end_ = opening + length + 2;
  return rest.begin() + length;
}

}  // namespace meshledger
