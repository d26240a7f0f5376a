#include "mcp/tools/budget_argument.hpp"
#include "mcp/tools/fleets/agent_arguments.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

Tool spawn_fleet() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    return spawn(call, context, agents_in(call.arguments));
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    return ids_spawned_by(accepted);
  };
  return {
      .name = "spawn_fleet",
      .toolsets = {Toolset::core, Toolset::fleets},
      .description = "Start agents in the background. Read their work with collect_results.",
      .input = object({required("agents", list_of(agent_object(), 1, limits::agents_per_spawn), ""),
                       budget_argument("For all of them.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
  };
}

Tool attach_agent() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) -> Decision {
    const auto one =
        new_agent(call, context, call.arguments.get<FleetId>("fleet_id"), agent_in(call.arguments));
    if (!one) return one.refusal();
    return call.dispatching(mesh::decide(context, mesh::AttachAgent{*one}));
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& agent = accepted.first<AgentSpawned>();
    return object_of(
        {{"agent_id", agent.agent},
         {"fleet_id", agent.fleet},
         {"role", agent.role},
         {"agent_file", to_json(agent.agent_file)},
         {"message", "The agent is in the fleet. Read its work with collect_results."}});
  };
  auto arguments = agent_arguments();
  arguments.insert(arguments.begin(), own_fleet("fleet_id", "A fleet's id or name."));
  return {
      .name = "attach_agent",
      .toolsets = {Toolset::fleets},
      .description = "Start one more agent in a fleet that is running or abandoned.",
      .input = agent_object(std::move(arguments)),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
  };
}

}  // namespace

std::vector<Tool> spawning_tools() { return {spawn_fleet(), attach_agent()}; }

}  // namespace meshledger::mcp
