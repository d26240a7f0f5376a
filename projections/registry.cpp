#include "projections/registry.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace meshledger::projections {

std::vector<Match> matches_for(sqlite::Database& database, const RoutingQuestion& question) {
  struct Row {
    std::string_view agent;
    std::string_view role;
    std::string_view skills;
    std::int64_t successes;
    std::int64_t failures;
  };
  // The table keeps what a score needs in one row, so that the usual question is a single scan.
  auto rows =
      question.capability_key
          ? database.rows(
                "SELECT c.agent_id, role, skill_words, ifnull(t.successes, 0), ifnull(t.failures, "
                "0)"
                " FROM capabilities c LEFT JOIN track_records t"
                " ON t.agent_id = c.agent_id AND capability_key = ?",
                question.capability_key)
          : database.rows(
                "SELECT agent_id, role, skill_words, successes, failures FROM capabilities");

  mesh::Scorer scorer{question.description, question.taxonomy};
  const auto is_better = [](const Match& one, const Match& other) {
    return one.weight != other.weight ? one.weight > other.weight : one.agent < other.agent;
  };
  std::vector<Match> best;  // A heap, with the worst on top.
  while (question.most > 0 && rows.next()) {
    const auto [agent, role, skills, successes, failures] = rows.as<Row>();
    const double score = scorer.score(role, skills);
    const double weight =
        score * mesh::TrackRecord{.successes = successes, .failures = failures}.factor();
    if (score == 0 || (best.size() == question.most && weight < best.front().weight)) continue;
    best.push_back({.agent = AgentId{std::string{agent}},
                    .role = std::string{role},
                    .score = score,
                    .weight = weight});
    std::ranges::push_heap(best, is_better);
    if (best.size() <= question.most) continue;
    std::ranges::pop_heap(best, is_better);
    best.pop_back();
  }
  std::ranges::sort_heap(best, is_better);
  return best;
}

std::vector<TemplateRow> templates(sqlite::Database& database,
                                   const std::optional<std::string>& name) {
  return database.all<TemplateRow>(
      fmt::format("SELECT id, name, description, agents, created_at, version FROM templates"
                  " WHERE {} ORDER BY name, version",
                  name ? "name = ?" : "? IS NULL"),
      name);
}

std::string agents_column(const TemplateSaved& saved) {
  boost::json::array agents;
  for (const auto& agent : saved.agents) {
    boost::json::object fields{{"role", agent.role}, {"prompt", agent.prompt.content()}};
    const auto add = [&fields]<class T>(std::string_view key, const std::optional<T>& value) {
      if constexpr (State<T>) {
        if (value) fields[key] = name_of(*value);
      } else {
        if (value) fields[key] = *value;
      }
    };
    add("agent", agent.agent_file);
    add("runtime", agent.runtime);
    add("model", agent.model);
    add("access", agent.access);
    add("cwd", agent.cwd);
    add("isolation", agent.isolation);
    add("workspace_binding", agent.workspace_binding);
    add("expects_artifact", agent.expects_artifact);
    agents.push_back(std::move(fields));
  }
  return boost::json::serialize(agents);
}

}  // namespace meshledger::projections
