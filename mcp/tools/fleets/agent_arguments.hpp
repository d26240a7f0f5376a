#pragma once

#include <vector>

#include "mcp/executor/tool.hpp"
#include "mesh/fleets/rules.hpp"

/// From an agent as a caller or a template asks for it, to one that this machine can start.
namespace meshledger::mcp {

std::vector<Property> agent_arguments();
/// An object that describes one agent. It refuses a `budget`, which would not be kept.
InputSchema agent_object(std::vector<Property> properties = agent_arguments());
TemplateAgent agent_in(const Arguments& args);
/// Of the argument `agents`.
std::vector<TemplateAgent> agents_in(const Arguments& args);
/// From the arguments `review` and `review_runtimes`. Nothing for no reviewers.
std::optional<ReviewTerms> review_of(std::optional<std::uint32_t> reviewers,
                                     const std::vector<std::string>& runtimes);

/// Refuses an enabled runtime whose program is missing.
std::optional<Refusal> check_installed(const workers::Runtime& runtime,
                                       const workers::WorkerSettings& worker_settings);

/// Fills in what the settings decide, and refuses what could never run.
Outcome<mesh::NewAgent> new_agent(const Call& call, const mesh::RuleContext& context,
                                  const FleetId& fleet, const TemplateAgent& wanted);

/// Decides on a new fleet, which starts once that is committed.
Decision spawn(Call& call, const mesh::RuleContext& context,
               const std::vector<TemplateAgent>& agents);
/// `{fleet_id, agent_ids}`
JsonObject ids_spawned_by(const mesh::Accepted& accepted);

}  // namespace meshledger::mcp
