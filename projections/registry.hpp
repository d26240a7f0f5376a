#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/routing/scorer.hpp"
#include "projections/sqlite.hpp"

/// What is asked of capabilities and templates.
namespace meshledger::projections {

struct RoutingQuestion {
  std::string description;
  const mesh::Taxonomy& taxonomy;
  /// Counts only the outcomes under this key.
  std::optional<std::string> capability_key{};
  std::size_t most = 1;
};

struct Match {
  AgentId agent;
  std::string role;
  double score = 0;
  /// The score, by the agent's track record.
  double weight = 0;
};

/// The heaviest first, and then by agent.
std::vector<Match> matches_for(sqlite::Database& database, const RoutingQuestion& question);

struct TemplateRow {
  TemplateId id;
  std::string name;
  std::string description;
  /// As `agents_column` gives them.
  std::string agents;
  std::optional<Time> created_at;
  std::uint32_t version = 1;
};

/// By name, and then by version.
std::vector<TemplateRow> templates(sqlite::Database& database,
                                   const std::optional<std::string>& name);

/// A JSON array, which `spawn_fleet` would take as its `agents`.
std::string agents_column(const TemplateSaved& saved);

}  // namespace meshledger::projections
