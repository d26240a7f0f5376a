#include "workers/sessions/line_diff.hpp"

#include <algorithm>
#include <unordered_map>

namespace meshledger::workers {
namespace {

/// A place in each version.
struct LinePair {
  std::size_t before = 0;
  std::size_t after = 0;
};

/// The longest selection that ascends in `before`, from pairs that ascend in `after`.
std::vector<LinePair> longest_chain_in(const std::vector<LinePair>& pairs) {
  std::vector<std::size_t> last_of_length;
  std::vector<std::size_t> previous(pairs.size());
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const auto slot =
        std::ranges::lower_bound(last_of_length, pairs[index].before, {},
                                 [&](std::size_t each) { return pairs[each].before; });
    if (slot != last_of_length.begin()) previous[index] = *(slot - 1);
    (slot == last_of_length.end() ? last_of_length.emplace_back() : *slot) = index;
  }
  std::vector<LinePair> chain(last_of_length.size());
  for (auto place = chain.size(), index = chain.empty() ? 0 : last_of_length.back(); place > 0;
       index = previous[index])
    chain[--place] = pairs[index];
  return chain;
}

class LineComparer {
 public:
  LineComparer(const Fingerprints& before, const Fingerprints& after)
      : before_{before},
        after_{after},
        diff_{.is_removed = std::vector(before.size(), true),
              .is_added = std::vector(after.size(), true)} {}

  LineDiff run() && {
    constexpr int most_levels = 16;
    compare({}, {.before = before_.size(), .after = after_.size()}, most_levels);
    return std::move(diff_);
  }

 private:
  using Places = std::unordered_map<Fingerprint, std::vector<std::size_t>>;

  static Places places_in(const Fingerprints& lines, std::size_t start, std::size_t end) {
    Places places;
    for (auto place = end; place > start; --place) places[lines[place - 1]].push_back(place - 1);
    return places;
  }

  bool keep_if_equal(LinePair pair) {
    if (before_[pair.before] != after_[pair.after]) return false;
    diff_.is_removed[pair.before] = diff_.is_added[pair.after] = false;
    return true;
  }

  void compare(LinePair start, LinePair end, int levels) {
    const auto has_both = [&] { return start.before < end.before && start.after < end.after; };
    while (has_both() && keep_if_equal(start)) ++start.before, ++start.after;
    while (has_both() && keep_if_equal({.before = end.before - 1, .after = end.after - 1}))
      --end.before, --end.after;
    if (!has_both()) return;

    auto old_places = places_in(before_, start.before, end.before);
    auto new_places = places_in(after_, start.after, end.after);
    std::vector<LinePair> unique;
    for (auto place = start.after; place < end.after && levels > 0; ++place) {
      const auto& old = old_places[after_[place]];
      if (old.size() == 1 && new_places[after_[place]].size() == 1)
        unique.push_back({.before = old.front(), .after = place});
    }
    if (unique.empty()) {
      keep_repeated(old_places, start.after, end.after);
      return;
    }
    for (const auto& pair : longest_chain_in(unique)) {
      compare(start, pair, levels - 1);
      keep_if_equal(pair);
      start = {.before = pair.before + 1, .after = pair.after + 1};
    }
    compare(start, end, levels - 1);
  }

  /// Where no line is unique, each copy is paired with the first that is left.
  void keep_repeated(Places& old_places, std::size_t start, std::size_t end) {
    for (auto place = start; place < end; ++place) {
      auto& old = old_places[after_[place]];
      if (old.empty()) continue;
      keep_if_equal({.before = old.back(), .after = place});
      old.pop_back();
    }
  }

  const Fingerprints& before_;
  const Fingerprints& after_;
  LineDiff diff_;
};

}  // namespace

LineDiff LineDiff::between(const Fingerprints& before, const Fingerprints& after) {
  return LineComparer{before, after}.run();
}

}  // namespace meshledger::workers
