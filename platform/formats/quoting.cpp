#include "platform/formats/quoting.hpp"

#include <cstdint>
#include <cstring>

#include <fmt/format.h>

namespace meshledger {
namespace {

constexpr std::string_view escaped_bytes = "\"\\\b\f\n\r\t";
constexpr std::string_view escape_letters = "\"\\bfnrt";

bool needs_escape(char byte) {
  return static_cast<unsigned char>(byte) < ' ' || byte == '"' || byte == '\\';
}

/// Tests eight bytes at once. A byte that is too small for a subtraction gains its high bit.
bool is_plain_ascii(std::uint64_t bytes) {
  constexpr std::uint64_t each = 0x0101'0101'0101'0101;
  const auto controls = bytes - (each * ' ');
  const auto quotes = (bytes ^ (each * '"')) - each;
  const auto backslashes = (bytes ^ (each * '\\')) - each;
  return ((bytes | controls | quotes | backslashes) & (each * 0x80)) == 0;
}

/// How many bytes at the start of `text` are ASCII that needs no escape.
std::size_t plain_ascii_length(std::string_view text) {
  std::size_t length = 0;
  for (std::uint64_t bytes = 0; length + sizeof bytes <= text.size(); length += sizeof bytes) {
    std::memcpy(&bytes, &text[length], sizeof bytes);
    if (!is_plain_ascii(bytes)) break;
  }
  while (length < text.size() && static_cast<unsigned char>(text[length]) < 0x80 &&
         !needs_escape(text[length]))
    ++length;
  return length;
}

void append_escape(std::string& text, char byte) {
  text += '\\';
  if (const auto place = escaped_bytes.find(byte); place != std::string_view::npos) {
    text += escape_letters[place];
  } else {
    text += fmt::format("u{:04x}", static_cast<int>(byte));
  }
}

}  // namespace

std::string in_quotes(std::string_view content) {
  std::string text;
  append_quoted(text, content);
  return text;
}

void append_quoted(std::string& text, std::string_view content) {
  text += '"';
  while (!content.empty()) {
    auto length = plain_ascii_length(content);
    while (length < content.size() && !needs_escape(content[length])) ++length;
    text += content.substr(0, length);
    if (length == content.size()) break;
    append_escape(text, content[length]);
    content.remove_prefix(length + 1);
  }
  text += '"';
}

std::size_t append_unescaped_ascii(std::string& content, std::string_view literal) {
  for (auto rest = literal;; rest.remove_prefix(2)) {
    const auto length = plain_ascii_length(rest);
    content += rest.substr(0, length);
    rest.remove_prefix(length);
    const bool is_escape = rest.size() >= 2 && rest.front() == '\\';
    const auto place = is_escape ? escape_letters.find(rest[1]) : std::string_view::npos;
    if (place == std::string_view::npos) return literal.size() - rest.size();
    content += escaped_bytes[place];
  }
}

}  // namespace meshledger
