#include "approvals/policy/path_pattern.hpp"

#include <stdexcept>

#include "mesh/claims/pattern.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

[[noreturn]] void reject_pattern(std::string_view text, std::string_view fault) {
  throw std::invalid_argument{fmt::format("the pattern '{}' {}", text, fault)};
}

void check_spelling(const std::string& text) {
  if (mesh::patterns::check_pattern(text)) {
    throw std::invalid_argument{
        fmt::format("a pattern has 1 to {} bytes, and at most {} of *, ? and [",
                    limits::pattern_bytes, limits::wildcards_per_pattern)};
  }
  if (text.starts_with('!'))
    reject_pattern(text,
                   "makes an exception, but a rule can only ask for more; list what it covers");
  if (text.find('\\') != std::string::npos)
    reject_pattern(text, "has a backslash; write / between folders, and [*] for a real asterisk");
  if (text.find(" @") != std::string::npos)
    reject_pattern(text, "names an owner; list people under the rule's 'required'");
}

/// The glob from the top of the repository that a pattern without braces means.
std::string glob_for(std::string_view pattern) {
  auto glob = pattern;
  if (glob.size() > 1 && glob.ends_with('/') && glob != "./") glob.remove_suffix(1);
  const bool is_anchored = glob.find('/') != std::string_view::npos;
  if (glob.starts_with("./")) glob.remove_prefix(1);
  if (glob.starts_with('/')) glob.remove_prefix(1);
  if (is_anchored && glob.empty()) return "**";
  // The folder's own name counts too, because a link or a submodule can take its place.
  if (glob.ends_with("/**")) glob.remove_suffix(std::string_view{"/**"}.size());

  const auto enclosed = fmt::format("/{}/", glob);
  for (const auto* name : {"//", "/./", "/../"}) {
    if (enclosed.find(name) != std::string::npos)
      reject_pattern(pattern, "can match no file; write a path from the top of the repository");
  }
  return fmt::format("{}{}", is_anchored ? "" : "**/", glob);
}

/// The plain text at the glob's end, which is in every path that it covers.
std::string_view plain_end_of(std::string_view glob) {
  const auto end = glob.substr(glob.find_last_of("*?]") + 1);
  return end.substr(end.starts_with('/') ? 1 : 0);
}

}  // namespace

PathPattern::PathPattern(std::string text) : text_{std::move(text)} {
  check_spelling(text_);
  const auto choices = mesh::patterns::expand_braces(text_, limits::patterns_per_policy);
  if (!choices)
    reject_pattern(text_,
                   fmt::format("stands for more than {} others", limits::patterns_per_policy));
  for (const auto& choice : *choices) globs_.push_back(glob_for(choice));
}

std::optional<std::string> PathPattern::first_among(std::span<const std::string> files) const {
  using mesh::patterns::Pattern;
  for (const auto& glob : globs_) {
    const Pattern pattern{glob};
    const auto plain_end = plain_end_of(glob);
    for (const auto& file : files) {
      // This spares nearly every file the making of an automaton.
      if (file.find(plain_end) == std::string::npos) continue;
      // A broken character must not swallow the dot or the slash that follows it.
      if (auto name = as_utf8(file); pattern.covers(Pattern::of_file(name))) return name;
    }
  }
  return std::nullopt;
}

}  // namespace meshledger::approvals
