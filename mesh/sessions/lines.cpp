#include "mesh/sessions/lines.hpp"

#include <cctype>

#include "platform/formats/unicode.hpp"

namespace meshledger::mesh {
namespace {

bool is_of_word(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return std::isalnum(code) != 0 || byte == '_' || code >= 0x80;
}

Fingerprint fingerprint_of(std::string_view essence) {
  const auto start = from_big_endian(sha256({essence}).view().substr(0, 8));
  return static_cast<Fingerprint>(start.value_or(0) >> 32U);
}

}  // namespace

std::string essence_of(std::string_view line) {
  std::string essence;
  essence.reserve(line.size());
  bool follows_space = false;
  for (const char byte : line) {
    const bool is_space = byte == ' ' || (byte >= '\t' && byte <= '\r');
    if (!is_space) {
      if (follows_space && !essence.empty() && is_of_word(essence.back()) && is_of_word(byte))
        essence += ' ';
      essence += byte;
    }
    follows_space = is_space;
  }
  return essence;
}

Lines::Lines(std::string_view content) {
  for (content = without_byte_order_mark(content); !content.empty();) {
    const auto line = content.substr(0, content.find('\n'));
    fingerprints.push_back(fingerprint_of(essences.emplace_back(essence_of(line))));
    content.remove_prefix(std::min(line.size() + 1, content.size()));
  }
  fingerprints.push_back(edge);
  essences.emplace_back();
}

}  // namespace meshledger::mesh
