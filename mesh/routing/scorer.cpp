#include "mesh/routing/scorer.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "mesh/routing/words.hpp"
#include "platform/formats/unicode.hpp"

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

Scorer::Scorer(std::string_view description, const Taxonomy& taxonomy,
               const std::vector<std::string>& vocabulary)
    : vocabulary_{vocabulary},
      word_matches_(vocabulary.size()),
      keywords_{keywords_of(description)},
      counted_in_(keywords_.size()) {
  for (const auto& keyword : keywords_) {
    openings_.set(opening_of(keyword));
    auto prefix = prefixes_.empty() ? std::nullopt : std::optional{prefixes_.size() - 1};
    while (prefix && !keyword.starts_with(keywords_[*prefix])) prefix = prefixes_[*prefix];
    prefixes_.push_back(prefix);
  }
  for (const auto& [word, synonyms] : thesaurus()) {
    for (const auto synonym : synonyms) {
      const auto found = std::ranges::lower_bound(keywords_, synonym, std::less{});
      if (found != keywords_.end() && *found == synonym)
        relations_[word].related.push_back(static_cast<std::size_t>(found - keywords_.begin()));
    }
  }
  relate(taxonomy);
}

double Scorer::score(const Words& role, const Words& skills) {
  if (keywords_.empty()) return 0;
  std::size_t literal = 0;
  for (const auto* words : {&role, &skills}) {
    ++round_;
    for (const auto word : *words) literal += count(word_match_of(word).literal);
  }

  ++round_;
  std::size_t related = 0;
  double taxonomy_score = 0;
  for (const auto* words : {&role, &skills}) {
    for (const auto word : *words) {
      related += count(word_match_of(word).related);
      taxonomy_score = std::max(taxonomy_score, word_match_of(word).taxonomy_score);
    }
  }

  const auto share = [this](std::size_t part) {
    return static_cast<double>(part) / static_cast<double>(keywords_.size());
  };
  return literal > 0 ? 2 + share(literal) + (taxonomy_score / 2)
                     : (taxonomy_score / 2) + (share(related) / 2);
}

void Scorer::relate(const Taxonomy& taxonomy) {
  const auto worth = [this](const std::string& name) {
    return keywords_in(name).empty() ? 0.0 : 1.0;
  };
  const auto credit = [this](const std::string& name, double taxonomy_score) {
    if (taxonomy_score == 0 || utf16_length(name) < 2) return;
    auto& best = relations_[name].taxonomy_score;
    best = std::max(best, taxonomy_score);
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

const Scorer::WordMatch& Scorer::word_match_of(std::size_t word) {
  auto& known = word_matches_[word];
  if (known) return *known;
  auto& worth = known.emplace(WordMatch{.literal = keywords_in(vocabulary_[word]), .related = {}});
  for_each_word(vocabulary_[word], [&](std::string_view part) {
    const auto relation = relations_.find(part);
    if (relation == relations_.end()) return;
    std::ranges::copy(relation->second.related, std::back_inserter(worth.related));
    worth.taxonomy_score = std::max(worth.taxonomy_score, relation->second.taxonomy_score);
  });
  return worth;
}

Scorer::Keywords Scorer::keywords_in(std::string_view text) const {
  std::set<std::size_t> found;
  for (; text.size() >= 2; text.remove_prefix(1)) {
    if (!openings_[opening_of(text)]) continue;
    // Every keyword that the text begins with also begins the last one that sorts before it.
    const auto after = std::ranges::upper_bound(keywords_, text, std::less{});
    if (after == keywords_.begin()) continue;
    for (std::optional keyword = static_cast<std::size_t>(after - keywords_.begin()) - 1; keyword;
         keyword = prefixes_[*keyword]) {
      if (text.starts_with(keywords_[*keyword]) && !found.insert(*keyword).second) break;
    }
  }
  return {found.begin(), found.end()};
}

std::size_t Scorer::count(const Keywords& keywords) {
  std::size_t fresh = 0;
  for (const auto keyword : keywords) {
    if (std::exchange(counted_in_[keyword], round_) != round_) ++fresh;
  }
  return fresh;
}

}  // namespace meshledger::mesh
