#include "projections/queries/router.hpp"

#include "platform/formats/json/json.hpp"

namespace meshledger::projections {
namespace {

/// The strings of a JSON array, with spaces between them.
std::string words_in(std::string_view column) {
  const auto list = parse_json(column);
  std::string words;
  if (!list) return words;
  for (const auto& item : items_in(*list)) {
    if (const auto word = string_in(item)) words.append(*word).push_back(' ');
  }
  return words;
}

}  // namespace

std::vector<mesh::Match> Router::matches_for(sqlite::Database& database,
                                             const mesh::RoutingQuestion& question) {
  read_capabilities(database);
  read_track_records(database);
  return directory_.matches_for(question);
}

void Router::read_capabilities(sqlite::Database& database) {
  struct Row {
    std::int64_t position;
    AgentId agent;
    std::string role;
    std::string_view skills;
  };
  for (auto rows = database.rows("SELECT position, agent_id, role, skills FROM capabilities"
                                 " WHERE position > ? ORDER BY position",
                                 last_capability_);
       rows.next();) {
    auto [position, agent, role, skills] = rows.as<Row>();
    directory_.describe(agent, std::move(role), words_in(skills));
    last_capability_ = position;
  }
}

void Router::read_track_records(sqlite::Database& database) {
  struct Row {
    std::int64_t position;
    AgentId agent;
    std::string key;
    std::int64_t successes;
    std::int64_t failures;
  };
  for (auto rows = database.rows("SELECT position, agent_id, capability_key, successes, failures"
                                 " FROM track_records WHERE position > ? ORDER BY position",
                                 last_outcome_);
       rows.next();) {
    const auto [position, agent, key, successes, failures] = rows.as<Row>();
    directory_.judge(agent, key, {.successes = successes, .failures = failures});
    last_outcome_ = position;
  }
}

}  // namespace meshledger::projections
