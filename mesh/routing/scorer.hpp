#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace meshledger::mesh {

/// The operator's tree of skills, with folded names: top, middle, leaves.
using Taxonomy = std::map<std::string, std::map<std::string, std::vector<std::string>>>;

/// How an agent has done.
struct TrackRecord {
  std::int64_t successes = 0;
  std::int64_t failures = 0;

  /// What its score is multiplied by: 1 at first, and ever nearer to 0.5 or 1.5.
  double factor() const;
};

/// Scores agents for one piece of work, as docs/routing.md specifies. A score costs one pass over
/// the agent's words, however long the description is.
class Scorer {
 public:
  /// `taxonomy` must outlive the scorer.
  Scorer(std::string_view description, const Taxonomy& taxonomy);

  /// `skills` has spaces between them. 0 is no match.
  double score(std::string_view role, std::string_view skills);

 private:
  /// What it is worth that an agent has this word, short of a literal match.
  struct Relation {
    /// Those that are among its synonyms, by index.
    std::vector<std::size_t> keywords;
    double kinship = 0;
  };

  void relate(const Taxonomy& taxonomy);
  /// How many keywords are substrings of `text`.
  std::size_t keywords_in(std::string_view text);
  /// 1 the first time since `round_` was raised, and then 0.
  std::size_t count(std::size_t keyword);

  std::vector<std::string> keywords_;
  /// The first two bytes of each.
  std::bitset<1U << 16U> openings_;
  std::unordered_map<std::string_view, Relation> relations_;
  std::vector<std::uint64_t> counted_in_;
  std::uint64_t round_ = 0;
};

}  // namespace meshledger::mesh
