#include "projections/queries/templates.hpp"

#include "platform/formats/json/json.hpp"

namespace meshledger::projections {
namespace {

/// As the arguments that asked for it.
void add_review(const ReviewTerms& review, JsonObject& agent) {
  set_member(agent, "review", review.runtimes.size());
  if (std::ranges::count(review.runtimes, "") == 0)
    set_member(agent, "review_runtimes", review.runtimes);
}

}  // namespace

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
    agents.emplace_back(object_of({{"role", agent.role},
                                   {"prompt", agent.prompt.content()},
                                   {"agent", agent.agent_file},
                                   {"runtime", agent.runtime},
                                   {"model", agent.model},
                                   {"access", agent.access},
                                   {"cwd", agent.cwd},
                                   {"isolation", agent.isolation},
                                   {"workspace_binding", agent.workspace_binding},
                                   {"expects_artifact", agent.expects_artifact},
                                   {"base", agent.base}}));
    if (agent.review) add_review(*agent.review, as_object(agents.back()));
  }
  return to_verbatim_text(std::move(agents));
}

}  // namespace meshledger::projections
