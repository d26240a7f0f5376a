#include "projections/queries/templates.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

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
