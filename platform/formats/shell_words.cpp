#include "platform/formats/shell_words.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace meshledger {

std::string for_shell(const std::vector<std::string>& words) {
  const auto is_plain = [](unsigned char character) {
    return std::isalnum(character) != 0 ||
           std::string_view{"/._-"}.find(static_cast<char>(character)) != std::string_view::npos;
  };
  std::string line;
  for (const auto& word : words) {
    if (!line.empty()) line += ' ';
    line += std::ranges::all_of(word, is_plain)
                ? word
                : fmt::format("'{}'", boost::replace_all_copy(word, "'", R"('\'')"));
  }
  return line;
}

}  // namespace meshledger
