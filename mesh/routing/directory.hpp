#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "mesh/routing/scorer.hpp"
#include "schema/ids.hpp"

namespace meshledger::mesh {

struct RoutingQuestion {
  std::string description;
  const Taxonomy& taxonomy;
  /// Counts only the outcomes under this key.
  std::optional<std::string> capability_key{};
  std::size_t most = 1;
  /// If it is set, it is asked only about the best.
  std::function<bool(const AgentId&)> is_eligible{};
};

struct Match {
  AgentId agent;
  std::string role;
  double score = 0;
  /// The score, by the agent's track record.
  double weight = 0;
};

/// What each agent can do, and how it has done.
class Directory {
 public:
  /// These two replace what was said before. `skills` has spaces between them.
  void describe(const AgentId& agent, std::string role, std::string_view skills);
  void judge(const AgentId& agent, const std::string& capability_key, TrackRecord record);

  /// The heaviest first, and then by agent.
  std::vector<Match> matches_for(const RoutingQuestion& question) const;

 private:
  struct Entry {
    std::string role;
    Scorer::Words role_words;
    Scorer::Words skill_words;
    TrackRecord overall;
    std::map<std::string, TrackRecord> by_key;

    TrackRecord record_for(const std::optional<std::string>& key) const;
  };

  /// Adds the new ones to the vocabulary.
  Scorer::Words words_of(std::string_view text);

  std::map<AgentId, Entry> entries_;
  std::vector<std::string> vocabulary_;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace meshledger::mesh
