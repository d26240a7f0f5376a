#include "mesh/claims/pattern.hpp"

#include <algorithm>

#include "schema/rule_limits.hpp"

namespace meshledger::mesh::patterns {
namespace {

constexpr auto nowhere = std::string_view::npos;

bool is_wildcard(char character) {
  return character == '*' || character == '?' || character == '[';
}

/// Whether the two differ before either has a wildcard, which settles nearly every comparison.
bool prefixes_differ(std::string_view one, std::string_view other) {
  const auto [ours, theirs] = std::ranges::mismatch(one, other);
  return ours != one.end() && theirs != other.end() &&
         std::none_of(one.begin(), ours + 1, is_wildcard) && !is_wildcard(*theirs);
}

/// The places of the braces and commas of the first group to close that has a comma. Empty if none.
std::vector<std::size_t> first_group_in(std::string_view text) {
  std::vector<std::vector<std::size_t>> open;
  for (std::size_t place = 0; place < text.size(); ++place) {
    if (text[place] == '{') open.push_back({place});
    if (open.empty() || (text[place] != ',' && text[place] != '}')) continue;
    open.back().push_back(place);
    if (text[place] == '}' && open.back().size() > 2) return open.back();
    if (text[place] == '}') open.pop_back();
  }
  return {};
}

}  // namespace

std::optional<Refusal> check_pattern(std::string_view pattern) {
  const auto count = static_cast<std::size_t>(std::ranges::count_if(pattern, is_wildcard));
  if (pattern.empty() || pattern.size() > limits::pattern_bytes ||
      count > limits::wildcards_per_pattern || pattern.find('\0') != nowhere) {
    return refuse(Refusal::invalid_argument,
                  "each of 'paths' has 1 to {} bytes, no NUL, and at most {} of *, ? and [",
                  limits::pattern_bytes, limits::wildcards_per_pattern);
  }
  return std::nullopt;
}

Pattern Pattern::of_file(std::string path) {
  Pattern file{std::move(path)};
  file.is_glob_ = false;
  return file;
}

bool Pattern::covers(const Pattern& file) const {
  return !prefixes_differ(text_, file.text_) &&
         automata().exact.intersects(file.automata().with_folders);
}

const Pattern::Automata& Pattern::automata() const {
  if (automata_) return *automata_;
  const auto exact = is_glob_ ? Automaton::of_glob(text_) : Automaton::of_path(text_);
  return automata_.emplace(Automata{.exact = exact, .with_folders = exact.with_its_folders()});
}

bool looks_like_folder(std::string_view pattern) {
  const auto name = pattern.substr(pattern.rfind('/') + 1);
  const auto dot = name.rfind('.');
  if (dot == nowhere || dot == 0) return !name.ends_with("**");
  // Folders have dots too, as in `conf.d`, `v1.2` and `App.Tests`.
  const auto extension = name.substr(dot + 1);
  if (extension.empty() || extension == "d") return true;
  const char first = extension.front();
  return (first < 'a' || first > 'z') && !is_wildcard(first);
}

bool includes(std::string_view outer, std::string_view inner) {
  if (inner == outer || outer == "**") return true;
  // A folder is spelled with `/**` only if it was there when it was named.
  if (outer.ends_with("/**")) outer.remove_suffix(std::string_view{"/**"}.size());
  const auto wildcard = inner.find_first_of("*?");
  const auto end = wildcard == nowhere ? inner.size() : inner.rfind('/', wildcard);
  return end != nowhere &&
         Pattern{std::string{outer}}.covers(Pattern::of_file(std::string{inner.substr(0, end)}));
}

std::optional<std::vector<std::string>> expand_braces(const std::string& text, std::size_t most) {
  std::vector<std::string> patterns{text};
  for (std::size_t next = 0; next < patterns.size();) {
    const auto marks = first_group_in(patterns[next]);
    if (marks.empty()) {
      ++next;
      continue;
    }
    const auto whole = patterns[next];
    auto place = patterns.erase(patterns.begin() + static_cast<std::ptrdiff_t>(next));
    for (auto mark = marks.size() - 1; mark > 0; --mark) {
      const auto choice = whole.substr(marks[mark - 1] + 1, marks[mark] - marks[mark - 1] - 1);
      place = patterns.insert(
          place, whole.substr(0, marks.front()) + choice + whole.substr(marks.back() + 1));
    }
    if (patterns.size() > most) return std::nullopt;
  }
  return patterns;
}

}  // namespace meshledger::mesh::patterns
