#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

/// The words that routing goes by. They are MeshFleet's, so that its scores carry over.
namespace meshledger::mesh {

/// Calls `visit` with each stretch of folded text that lies between spaces and punctuation.
void for_each_word(std::string_view folded_text, const auto& visit) {
  static constexpr auto separates = [] {
    std::array<bool, 256> table{};
    for (const char byte : std::string_view{" ,;.!?()/"})
      table.at(static_cast<unsigned char>(byte)) = true;
    return table;
  }();
  std::size_t start = 0;
  for (std::size_t end = 0; end <= folded_text.size(); ++end) {
    if (end < folded_text.size() && !separates[static_cast<unsigned char>(folded_text[end])])
      continue;
    if (end > start) visit(folded_text.substr(start, end - start));
    start = end + 1;
  }
}

struct ThesaurusEntry {
  std::string_view word;
  std::vector<std::string_view> synonyms;
};

/// The head of a family has its members as synonyms. Any other member has the whole family.
const std::vector<ThesaurusEntry>& thesaurus();

/// The words of two or more characters, and their synonyms: sorted, and each once.
std::vector<std::string> keywords_of(std::string_view description);

/// What a premade agent's description says that it can do.
std::vector<std::string> skills_in(std::string_view description);

}  // namespace meshledger::mesh
