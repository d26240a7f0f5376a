#include "mesh/routing/directory.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "platform/formats/unicode.hpp"

namespace meshledger::mesh {

void Directory::describe(const AgentId& agent, std::string role, std::string_view skills) {
  auto& entry = entries_[agent];
  entry.role = std::move(role);
  entry.role_words = words_of(entry.role);
  entry.skill_words = words_of(skills);
}

void Directory::judge(const AgentId& agent, const std::string& capability_key, TrackRecord record) {
  auto& entry = entries_[agent];
  const auto before = std::exchange(entry.by_key[capability_key], record);
  entry.overall.successes += record.successes - before.successes;
  entry.overall.failures += record.failures - before.failures;
}

std::vector<Match> Directory::matches_for(const RoutingQuestion& question) const {
  struct Scored {
    const decltype(entries_)::value_type* entry;
    double score;
    double weight;
    std::size_t order;
  };
  Scorer scorer{question.description, question.taxonomy, vocabulary_};
  std::vector<Scored> scored;
  for (const auto& each : entries_) {
    const double score = scorer.score(each.second.role_words, each.second.skill_words);
    if (score == 0) continue;
    scored.push_back({.entry = &each,
                      .score = score,
                      .weight = score * each.second.record_for(question.capability_key).factor(),
                      .order = scored.size()});
  }

  const auto rank = [](const Scored& one) { return std::pair{-one.weight, one.order}; };
  std::ranges::make_heap(scored, std::greater{}, rank);
  std::vector<Match> matches;
  for (; !scored.empty() && matches.size() < question.most; scored.pop_back()) {
    std::ranges::pop_heap(scored, std::greater{}, rank);
    const auto& [entry, score, weight, order] = scored.back();
    if (question.is_eligible && !question.is_eligible(entry->first)) continue;
    matches.push_back(
        {.agent = entry->first, .role = entry->second.role, .score = score, .weight = weight});
  }
  return matches;
}

TrackRecord Directory::Entry::record_for(const std::optional<std::string>& key) const {
  if (!key) return overall;
  const auto found = by_key.find(*key);
  return found == by_key.end() ? TrackRecord{} : found->second;
}

Scorer::Words Directory::words_of(std::string_view text) {
  Scorer::Words words;
  const auto plain = folded(text);
  for (const auto piece : std::views::split(plain, ' ')) {
    const auto [place, is_new] =
        places_.try_emplace(std::string{piece.begin(), piece.end()}, vocabulary_.size());
    if (is_new) vocabulary_.push_back(place->first);
    words.push_back(place->second);
  }
  return words;
}

}  // namespace meshledger::mesh
