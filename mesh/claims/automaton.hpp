#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace meshledger::mesh {

/// Accepts the paths that a glob matches. Its states are the places in the glob's text.
class Automaton {
 public:
  static Automaton of_glob(std::string_view glob);
  /// Accepts `path` alone.
  static Automaton of_path(std::string_view path);

  /// Also accepts each folder that its text names before any `*` or `?`.
  Automaton with_its_folders() const;

  /// Whether both accept some one path. It visits each pair of their states at most once.
  bool intersects(const Automaton& other) const;

 private:
  /// Reads one character: one in `ranges`, or else one outside them.
  struct Step {
    std::size_t next = 0;
    std::vector<std::pair<char32_t, char32_t>> ranges{};
    bool is_negated = false;
    bool takes_slash = false;

    bool takes(char32_t character) const;
    bool intersects(const Step& other) const;
  };

  struct State {
    std::vector<Step> steps{};
    /// The states that are reached without reading.
    std::vector<std::size_t> epsilon_moves{};
  };

  Automaton(std::string_view text, State (*read)(const std::u32string&, std::size_t));

  static State state_at(const std::u32string& glob, std::size_t place);
  static State star_at(const std::u32string& glob, std::size_t place);
  static State bracket_at(const std::u32string& glob, std::size_t place);
  static State plain_at(const std::u32string& text, std::size_t place);

  /// The last one accepts.
  std::vector<State> states_;
};

}  // namespace meshledger::mesh
