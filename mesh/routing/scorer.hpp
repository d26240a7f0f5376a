#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "schema/taxonomy.hpp"

namespace meshledger::mesh {

/// How an agent has done.
struct TrackRecord {
  std::int64_t successes = 0;
  std::int64_t failures = 0;

  /// What its score is multiplied by: 1 at first, and ever nearer to 0.5 or 1.5.
  double factor() const;
};

/// Scores agents for one piece of work, as docs/guides/routing.md specifies. Agents share most of
/// their words, so each word is weighed once, in a time that hardly depends on the description's
/// length.
class Scorer {
 public:
  /// Words by their place in the vocabulary.
  using Words = std::vector<std::size_t>;

  /// The vocabulary's words are folded and hold no space. It and `taxonomy` must outlive the
  /// scorer.
  Scorer(std::string_view description, const Taxonomy& taxonomy,
         const std::vector<std::string>& vocabulary);

  /// 0 is no match.
  double score(const Words& role, const Words& skills);

 private:
  /// By their place in `keywords_`.
  using Keywords = std::vector<std::size_t>;

  /// What it is worth that an agent has a word.
  struct WordMatch {
    /// Those that are part of it.
    Keywords literal;
    /// Those that are among its synonyms.
    Keywords related;
    /// By the taxonomy.
    double taxonomy_score = 0;
  };

  void relate(const Taxonomy& taxonomy);
  const WordMatch& word_match_of(std::size_t word);
  Keywords keywords_in(std::string_view text) const;
  /// How many of these have not been counted since `round_` was raised.
  std::size_t count(const Keywords& keywords);

  const std::vector<std::string>& vocabulary_;
  std::vector<std::optional<WordMatch>> word_matches_;
  /// Sorted.
  std::vector<std::string> keywords_;
  /// The first two bytes of each.
  std::bitset<1U << 16U> openings_;
  /// Of each, the longest other one that it begins with.
  std::vector<std::optional<std::size_t>> prefixes_;
  /// Of the words in the thesaurus and the taxonomy, without `literal`.
  std::unordered_map<std::string_view, WordMatch> relations_;
  std::vector<std::uint64_t> counted_in_;
  std::uint64_t round_ = 0;
};

}  // namespace meshledger::mesh
