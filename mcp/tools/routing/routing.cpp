#include <algorithm>

#include "mcp/executor/tool.hpp"
#include "mesh/routing/rules.hpp"
#include "schema/limits.hpp"
#include "workers/runtimes/agent_definitions.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

Tool register_capability() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    const auto& args = call.arguments;
    return mesh::decide(
        context, mesh::RegisterCapability{{.agent = args.get<AgentId>("agent_id"),
                                           .fleet = args.get<FleetId>("fleet_id"),
                                           .role = args.get<std::string>("role"),
                                           .skills = args.get<std::vector<std::string>>("skills"),
                                           .model = args.find<std::string>("model"),
                                           .context_window = args.find<double>("context_window")}});
  };
  const auto answer = [](const Call& call, const mesh::Accepted& /*accepted*/) {
    return object_of({{"ok", true},
                      {"agent_id", call.arguments.get<AgentId>("agent_id")},
                      {"fleet_id", call.arguments.get<FleetId>("fleet_id")}});
  };
  return {
      .name = "register_capability",
      .toolsets = {Toolset::worker, Toolset::routing},
      .description =
          "Register an agent's role and skills, for route_work. This replaces its earlier "
          "registration.",
      .input = object(
          {own_agent("agent_id", "The agent."), own_fleet("fleet_id", "Its fleet."),
           required("role", words(limits::role_bytes).plain(), "Such as Backend engineer."),
           required("skills", list_of(text(limits::role_bytes), 0, limits::skills_per_capability),
                    "Such as sql or oauth."),
           optional("model", text(limits::model_bytes), "Stored, but not used in ranking."),
           optional("context_window", number(), "In tokens. Stored, but not used in ranking.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_idempotent = true,
  };
}

bool is_in_scope(const Call& call, const AgentId& agent) {
  const auto log = call.services.log.read();
  const mesh::History history{log};
  const auto capability = history.last(mesh::keys::capability(agent));
  if (!capability) return false;
  const auto own = mesh::repository_of(history, agent);
  return agent == call.scope.reader ||
         call.scope.covers(own ? own : mesh::repository_of(history, capability->fleet));
}

Tool route_work() {
  const auto answer = [](Call& call) {
    const double most = std::clamp<double>(call.arguments.find<double>("top_n").value_or(1), 0,
                                           largest_exact_integer);
    mesh::RoutingQuestion question{
        .description = call.arguments.get<std::string>("description"),
        .taxonomy = call.services.tool_filter.taxonomy(),
        .capability_key = call.arguments.find<std::string>("capability_key"),
        .most = static_cast<std::size_t>(most)};
    if (!call.scope.is_whole())
      question.is_eligible = std::bind_front(is_in_scope, std::cref(call));
    JsonArray matches;
    for (const auto& [agent, role, score, weight] : call.services.store.route(question)) {
      matches.emplace_back(
          object_of({{"agent_id", agent}, {"score", score}, {"role", role}, {"weight", weight}}));
    }
    return object_of({{"matches", std::move(matches)}});
  };
  return {
      .name = "route_work",
      .toolsets = {Toolset::routing},
      .description =
          "Find the agents whose registered role and skills best fit some work, weighted by how "
          "they have done. It assigns nothing.",
      .input = object({required("description", words(limits::prompt_bytes), "The work, in words."),
                       optional("top_n", number(), "How many matches at most. By default, 1."),
                       optional("capability_key", identifier(),
                                "Weigh only the outcomes under this key. By default, all.")}),
      .handler = Query{answer},
      .reach = Reach::listed,
  };
}

Tool record_routing_outcome() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    const auto& args = call.arguments;
    return mesh::decide(context, mesh::RecordRoutingOutcome{
                                     {.agent = args.get<AgentId>("agent_id"),
                                      .capability_key = args.get<std::string>("capability_key"),
                                      .success = args.get<bool>("success")}});
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& [agent, key, success] = accepted.first<RoutingOutcomeRecorded>();
    return object_of(
        {{"ok", true}, {"agent_id", agent}, {"capability_key", key}, {"success", success}});
  };
  return {
      .name = "record_routing_outcome",
      .toolsets = {Toolset::routing},
      .description =
          "Record whether an agent succeeded, which raises or lowers its rank in route_work. Each "
          "call counts.",
      .input = object({required("agent_id", agent_reference(), "Who did the work."),
                       required("capability_key", identifier(), "The kind of work, such as sql."),
                       required("success", boolean(), "Whether it went well.")}),
      .handler = Command{.decide = decide, .answer = answer},
  };
}

Tool list_agents() {
  const auto answer = [](Call& call) {
    const auto found = workers::agent_definitions(call.services.directory,
                                                  call.services.worker_settings.environment);
    JsonArray agents;
    for (const auto& agent : found.agents) {
      agents.emplace_back(object_of({{"filename", agent.stem},
                                     {"name", agent.name},
                                     {"description", agent.description},
                                     {"mode", agent.mode},
                                     {"runtime", agent.runtime}}));
    }
    JsonArray skipped;
    for (const auto& [file, reason] : found.skipped)
      skipped.emplace_back(object_of({{"path", file.string()}, {"reason", reason}}));
    auto reply = object_of({{"count", found.agents.size()}, {"agents", std::move(agents)}});
    if (!skipped.empty()) set_member(reply, "skipped", std::move(skipped));
    return reply;
  };
  return {
      .name = "list_agents",
      .toolsets = {Toolset::fleets, Toolset::routing},
      .description =
          "List the premade agents in the project's and the user's OpenCode and Claude Code "
          "folders. Give one to spawn_fleet as agent, with its runtime.",
      .handler = Query{answer},
      .reach = Reach::general,
  };
}

}  // namespace

std::vector<Tool> routing_tools() {
  return {register_capability(), route_work(), record_routing_outcome(), list_agents()};
}

}  // namespace meshledger::mcp
