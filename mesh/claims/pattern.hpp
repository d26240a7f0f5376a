#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/claims/automaton.hpp"
#include "mesh/core/decision.hpp"

/// A pattern is a path or a glob, from the top of a worktree.
///
/// `*` and `?` stay within one name. `**` crosses folders, and `**/` may stand for none. `[a-z]`
/// and `[!a-z]` are classes, and also stand for themselves, since `app/[id]/page.tsx` is a real
/// path. A pattern that matches a folder covers all that lies in it.
namespace meshledger::mesh::patterns {

std::optional<Refusal> check_pattern(std::string_view pattern);

/// A pattern, or a file's path, that is to be compared with many others.
class Pattern {
 public:
  explicit Pattern(std::string text) : text_{std::move(text)} {}
  /// None of its characters is special.
  static Pattern of_file(std::string path);

  bool covers(const Pattern& file) const;
  /// Whether any file, existing or not, could match both, or one matches a folder that the other
  /// names.
  bool overlaps(const Pattern& other) const { return covers(other) || other.covers(*this); }

 private:
  struct Automata {
    Automaton exact;
    Automaton with_folders;
  };

  const Automata& automata() const;

  std::string text_;
  bool is_glob_ = true;
  /// Made when they are first needed, which for most pairs is never.
  mutable std::optional<Automata> automata_;
};

/// Whether the last name could be a folder's, going by its spelling: `src/api`, `.github` and
/// `v1.2` could, and `main.c` and `*.md` could not.
bool looks_like_folder(std::string_view pattern);

/// Whether `inner` is `outer`, or `outer` covers the path or folder that `inner` keeps to.
bool includes(std::string_view outer, std::string_view inner);

/// The patterns that `{a,b}` stands for, as in a shell. Nothing if there are more than `most`.
std::optional<std::vector<std::string>> expand_braces(const std::string& text, std::size_t most);

}  // namespace meshledger::mesh::patterns
