#include "projections/queries/templates.hpp"

#include "platform/formats/json/json.hpp"

namespace meshledger::projections {

std::vector<TemplateRow> templates(sqlite::Database& database,
                                   const std::optional<std::string>& name) {
  return database.all<TemplateRow>(
      fmt::format("SELECT id, name, description, agents, created_at, version FROM templates"
                  " WHERE {} ORDER BY name, version",
                  name ? "name = ?" : "? IS NULL"),
      name);
}

std::string agents_column(const TemplateSaved& saved) {
  JsonArray agents;
  for (const auto& agent : saved.agents) {
    const auto runtimes = agent.review.value_or(ReviewTerms{}).runtimes;
    const auto reviewers = runtimes.empty() ? std::nullopt : std::optional{runtimes.size()};
    const bool names_runtimes = reviewers && !runtimes.front().empty();
    agents.emplace_back(
        object_of({{"role", agent.role},
                   {"prompt", agent.prompt.content()},
                   {"agent", agent.agent_file},
                   {"runtime", agent.runtime},
                   {"model", agent.model},
                   {"access", agent.access},
                   {"cwd", agent.cwd},
                   {"isolation", agent.isolation},
                   {"workspace_binding", agent.workspace_binding},
                   {"expects_artifact", agent.expects_artifact},
                   {"base", agent.base},
                   {"review", reviewers},
                   {"review_runtimes", names_runtimes ? std::optional{runtimes} : std::nullopt}}));
  }
  return to_verbatim_text(std::move(agents));
}

}  // namespace meshledger::projections
