#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "projections/project/projector.hpp"

namespace meshledger::projections {

std::string list_column(const std::vector<std::string>& items) {
  return boost::json::serialize(boost::json::array(items.begin(), items.end()));
}

std::string agents_column(const TemplateSaved& saved) {
  boost::json::array agents;
  for (const auto& [role, prompt, agent_file] : saved.agents) {
    boost::json::object agent{{"role", role}, {"prompt", prompt.content()}};
    if (agent_file) agent["agent"] = *agent_file;
    agents.push_back(std::move(agent));
  }
  return boost::json::serialize(agents);
}

void Projector::operator()(const CapabilityRegistered& event) {
  database_.run("INSERT OR REPLACE INTO capabilities VALUES (?, ?, ?, ?, ?, ?, ?, ?)", position_,
                event.agent, event.fleet, event.role, list_column(event.skills), event.model,
                event.context_window, stated_time_);
}

void Projector::operator()(const TemplateSaved& event) {
  database_.run("INSERT OR IGNORE INTO templates VALUES (?, ?, ?, ?, ?, ?, ?)", position_, event.id,
                event.name, event.version, stated_time_, event.description, agents_column(event));
}

}  // namespace meshledger::projections
