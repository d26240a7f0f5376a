#include "mesh/claims/automaton.hpp"

#include <algorithm>

#include <boost/locale/encoding_utf.hpp>

namespace meshledger::mesh {

Automaton Automaton::of_glob(std::string_view glob) { return {glob, state_at}; }
Automaton Automaton::of_path(std::string_view path) { return {path, plain_at}; }

Automaton::Automaton(std::string_view text, State (*read)(const std::u32string&, std::size_t)) {
  const auto characters = boost::locale::conv::utf_to_utf<char32_t>(std::string{text});
  for (std::size_t place = 0; place < characters.size(); ++place)
    states_.push_back(read(characters, place));
  states_.emplace_back();
}

Automaton Automaton::with_its_folders() const {
  auto widened = *this;
  for (auto& state : widened.states_) {
    if (state.steps.empty() || state.steps.front().is_negated) break;
    if (state.steps.front().takes('/')) state.epsilon_moves.push_back(states_.size() - 1);
  }
  return widened;
}

Automaton::State Automaton::state_at(const std::u32string& glob, std::size_t place) {
  switch (glob[place]) {
    case '*':
      return star_at(glob, place);
    case '?':
      return {.steps = {{.next = place + 1, .is_negated = true}}};
    case '[':
      return bracket_at(glob, place);
    default:
      return plain_at(glob, place);
  }
}

Automaton::State Automaton::star_at(const std::u32string& glob, std::size_t place) {
  const auto before = place == 0 ? U'/' : glob[place - 1];
  if (before == '/' && glob.compare(place, 3, U"**/") == 0)
    return {.epsilon_moves = {place + 1, place + 3}};
  return {.steps = {{.next = place, .is_negated = true, .takes_slash = before == '*'}},
          .epsilon_moves = {place + 1}};
}

Automaton::State Automaton::bracket_at(const std::u32string& glob, std::size_t place) {
  auto state = plain_at(glob, place);
  const bool is_negated = glob[place + 1] == '!' || glob[place + 1] == '^';
  const auto first = place + (is_negated ? 2 : 1);
  const auto closing = glob.find(']', first + 1);
  const auto end_of_name = std::min(glob.find('/', place), glob.size());
  // As a class, a whole name such as `[slug]` could only match names of one character.
  const bool is_word = (place == 0 || glob[place - 1] == '/') && glob[end_of_name - 1] == ']' &&
                       closing - first > std::string_view{"a-z"}.size();
  if (closing >= end_of_name || is_word) return state;

  Step step{.next = closing + 1, .is_negated = is_negated};
  // Or `[!a]*` would overlap `[a]*`, which also stands for names that begin with a bracket.
  if (is_negated) step.ranges.emplace_back('[', '[');
  for (auto low = first; low < closing;) {
    const auto high = glob[low + 1] == '-' && low + 2 < closing ? low + 2 : low;
    step.ranges.emplace_back(glob[low], glob[high]);
    low = high + 1;
  }
  state.steps.push_back(std::move(step));
  return state;
}

Automaton::State Automaton::plain_at(const std::u32string& text, std::size_t place) {
  return {
      .steps = {{.next = place + 1, .ranges = {{text[place], text[place]}}, .takes_slash = true}}};
}

bool Automaton::Step::takes(char32_t character) const {
  const auto holds_it = [=](const auto& range) {
    return range.first <= character && character <= range.second;
  };
  return (takes_slash || character != '/') && std::ranges::any_of(ranges, holds_it) != is_negated;
}

bool Automaton::Step::intersects(const Step& other) const {
  // The least character that both take is the least of all, or lies just at or past some bound.
  const auto suits = [&](char32_t character) { return takes(character) && other.takes(character); };
  const auto bound_suits = [&](const auto& range) {
    return suits(range.first) || suits(range.second + 1);
  };
  return suits(1) || suits('/' + 1) || std::ranges::any_of(ranges, bound_suits) ||
         std::ranges::any_of(other.ranges, bound_suits);
}

bool Automaton::intersects(const Automaton& other) const {
  const auto width = other.states_.size();
  std::vector<bool> is_reached(states_.size() * width);
  std::vector<std::pair<std::size_t, std::size_t>> unvisited;
  const auto reach = [&](std::size_t ours, std::size_t theirs) {
    if (is_reached[(ours * width) + theirs]) return;
    is_reached[(ours * width) + theirs] = true;
    unvisited.emplace_back(ours, theirs);
  };
  for (reach(0, 0); !unvisited.empty() && !is_reached.back();) {
    const auto [ours, theirs] = unvisited.back();
    unvisited.pop_back();
    for (const auto next : states_[ours].epsilon_moves) reach(next, theirs);
    for (const auto next : other.states_[theirs].epsilon_moves) reach(ours, next);
    for (const auto& step : states_[ours].steps) {
      for (const auto& their_step : other.states_[theirs].steps) {
        if (step.intersects(their_step)) reach(step.next, their_step.next);
      }
    }
  }
  return is_reached.back();
}

}  // namespace meshledger::mesh
