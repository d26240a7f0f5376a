#include "mesh/routing/scorer.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "mesh/routing/words.hpp"
#include "schema/unicode.hpp"

namespace meshledger::mesh {
namespace {

std::size_t opening_of(std::string_view text) {
  return (std::size_t{static_cast<unsigned char>(text[0])} << 8U) |
         static_cast<unsigned char>(text[1]);
}

}  // namespace

double TrackRecord::factor() const {
  return 1 + (static_cast<double>(successes - failures) /
              static_cast<double>(successes + failures + 4) * 0.5);
}

Scorer::Scorer(std::string_view description, const Taxonomy& taxonomy)
    : keywords_{keywords_of(description)}, counted_in_(keywords_.size()) {
  for (const auto& keyword : keywords_) openings_.set(opening_of(keyword));
  for (const auto& [word, synonyms] : thesaurus()) {
    for (const auto synonym : synonyms) {
      const auto found = std::ranges::lower_bound(keywords_, synonym, std::less{});
      if (found != keywords_.end() && *found == synonym)
        relations_[word].keywords.push_back(static_cast<std::size_t>(found - keywords_.begin()));
    }
  }
  relate(taxonomy);
}

double Scorer::score(std::string_view role, std::string_view skills) {
  if (keywords_.empty()) return 0;
  const auto its_role = folded(role);
  const auto its_skills = folded(skills);
  const auto literal = keywords_in(its_role) + keywords_in(its_skills);

  ++round_;
  std::size_t related = 0;
  double kinship = 0;
  const auto weigh = [&](std::string_view word) {
    const auto relation = relations_.find(word);
    if (relation == relations_.end()) return;
    for (const auto keyword : relation->second.keywords) related += count(keyword);
    kinship = std::max(kinship, relation->second.kinship);
  };
  for_each_word(its_role, weigh);
  for_each_word(its_skills, weigh);

  const auto share = [this](std::size_t part) {
    return static_cast<double>(part) / static_cast<double>(keywords_.size());
  };
  return literal > 0 ? 2 + share(literal) + (kinship / 2) : (kinship / 2) + (share(related) / 2);
}

void Scorer::relate(const Taxonomy& taxonomy) {
  const auto worth = [this](const std::string& name) { return keywords_in(name) > 0 ? 1.0 : 0.0; };
  const auto credit = [this](const std::string& name, double kinship) {
    if (kinship == 0 || utf16_length(name) < 2) return;
    auto& best = relations_[name].kinship;
    best = std::max(best, kinship);
  };
  for (const auto& [top, middles] : taxonomy) {
    const double by_top = worth(top);
    credit(top, by_top);
    for (const auto& [middle, leaves] : middles) {
      const double by_middle = worth(middle);
      credit(top, by_middle / 2);
      credit(middle, std::max(by_middle, by_top / 2));
      for (const auto& leaf : leaves) {
        const double by_leaf = worth(leaf);
        credit(middle, by_leaf / 2);
        credit(leaf, std::max({by_leaf, by_middle / 2, by_top / 3}));
      }
    }
  }
}

std::size_t Scorer::keywords_in(std::string_view text) {
  ++round_;
  std::size_t found = 0;
  for (; text.size() >= 2; text.remove_prefix(1)) {
    if (!openings_[opening_of(text)]) continue;
    // They are sorted, so those that begin as the text does lie together, the shortest first.
    std::span<const std::string> rest{keywords_};
    for (std::size_t place = 0; place < text.size() && !rest.empty(); ++place) {
      rest = std::ranges::equal_range(
          rest, static_cast<unsigned char>(text[place]), {},
          [place](const std::string& word) { return static_cast<unsigned char>(word[place]); });
      if (rest.empty() || rest.front().size() > place + 1) continue;
      found += count(static_cast<std::size_t>(rest.data() - keywords_.data()));
      rest = rest.subspan(1);
    }
  }
  return found;
}

std::size_t Scorer::count(std::size_t keyword) {
  return std::exchange(counted_in_[keyword], round_) == round_ ? 0 : 1;
}

}  // namespace meshledger::mesh
