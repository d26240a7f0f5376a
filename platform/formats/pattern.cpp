#include "platform/formats/pattern.hpp"

#include <map>
#include <stdexcept>
#include <string>

#include <regex.h>

namespace meshledger {
namespace {

class CompiledPattern {
 public:
  explicit CompiledPattern(std::string pattern) {
    constexpr std::string_view digit = R"(\d)";
    for (auto at = pattern.find(digit); at != std::string::npos; at = pattern.find(digit, at))
      pattern.replace(at, digit.size(), "[0-9]");
    if (regcomp(&compiled_, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
      throw std::invalid_argument{pattern + " is no regular expression"};
  }
  CompiledPattern(const CompiledPattern&) = delete;
  CompiledPattern& operator=(const CompiledPattern&) = delete;
  ~CompiledPattern() { regfree(&compiled_); }

  bool matches(const std::string& text) const {
    // Without the bounds, the text would end at its first zero byte.
    regmatch_t bounds{.rm_so = 0, .rm_eo = static_cast<regoff_t>(text.size())};
    return regexec(&compiled_, text.c_str(), 1, &bounds, REG_STARTEND) == 0;
  }

 private:
  regex_t compiled_{};
};

}  // namespace

bool matches_pattern(std::string_view text, std::string_view pattern) {
  thread_local std::map<std::string, CompiledPattern> compiled;
  const std::string key{pattern};
  return compiled.try_emplace(key, key).first->second.matches(std::string{text});
}

}  // namespace meshledger
