#include "inspect/json.hpp"

namespace meshledger {
namespace {

/// The place of the quote that closes the string at `opening`, or the end of `text`.
std::size_t end_of_string(std::string_view text, std::size_t opening) {
  auto place = opening + 1;
  while (place < text.size() && text[place] != '"') place += text[place] == '\\' ? 2U : 1U;
  return std::min(place, text.size());
}

}  // namespace

Outline outline_of(std::string_view text) {
  Outline outline;
  std::size_t depth = 0;
  std::string_view last_string;
  std::optional<std::size_t> id_start;
  for (std::size_t place = 0; place < text.size(); ++place) {
    const char character = text[place];
    if (depth == 1 && id_start && (character == ',' || character == '}')) {
      outline.id = text.substr(*id_start, place - *id_start);
      id_start.reset();
    }
    if (character == '"') {
      const auto opening = std::exchange(place, end_of_string(text, place));
      last_string = text.substr(opening, place + 1 - opening);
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

}  // namespace meshledger
