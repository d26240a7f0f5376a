#include <list>
#include <memory>

#include "inspect/json_views.hpp"
#include "inspect/unicode.hpp"
#include "mcp/tool.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/fleets/rules.hpp"
#include "runtime/repository.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using namespace shapes;

std::vector<Property> agent_arguments() {
  return {
      required("role", words(limits::role_bytes), "A short name for the agent's job."),
      required("prompt", words(limits::prompt_bytes), "The task."),
      optional(
          "runtime", identifier(),
          "What runs it. The default, local-demo, is no model: it only counts the task's words."),
      optional("agent", identifier(), "A premade agent, if the runtime has any."),
      optional("model", words(limits::model_bytes), "As provider/model, if the runtime takes one."),
      optional("workspace_binding", identifier(), "A name that is recorded with the agent."),
      optional("expects_artifact", boolean(),
               "Fail the agent unless it names a file that it made."),
  };
}

Property fleet_argument() {
  return required("fleet_id", identifier(), "From spawn_fleet or list_fleets.");
}

bool is_model_name(std::string_view model) {
  const auto slash = model.find('/');
  return slash != 0 && slash < model.size() - 1 &&
         model.find_first_of(" \t\n\v\f\r") == std::string_view::npos;
}

/// Prepares an attempt for each agent, and has them launched if the command commits.
Outcome<std::vector<mesh::Recruit>> recruit(Call& call, const FleetId& fleet,
                                            const std::vector<Arguments>& agents) {
  const auto& services = call.services;
  const auto attempts = std::make_shared<std::list<runtime::PreparedAttempt>>();
  std::vector<mesh::Recruit> recruits;
  for (const auto& given : agents) {
    AgentSpawned agent{.agent = AgentId::fresh(),
                       .fleet = fleet,
                       .role = given.get<std::string>("role"),
                       .prompt = given.get<Text>("prompt"),
                       .agent_file = given.find<std::string>("agent"),
                       .model = given.find<std::string>("model"),
                       .workspace_binding = given.find<std::string>("workspace_binding"),
                       .expects_artifact = given.find<bool>("expects_artifact").value_or(false)};
    if (agent.model && !is_model_name(*agent.model)) {
      return refuse(Refusal::invalid_argument, "'model' must be provider/model, with no spaces");
    }
    const auto runtime = services.launcher.runtime_named(given.find<std::string>("runtime"));
    if (!runtime) return runtime.refusal();
    const auto& attempt =
        attempts->emplace_back(services.log.folder(), agent.agent, *runtime, services.directory);
    recruits.push_back({.agent = std::move(agent), .attempt = attempt.event()});
  }
  call.on_commit = [attempts, &launcher = services.launcher] {
    for (auto& attempt : *attempts) launcher.launch(attempt);
  };
  return recruits;
}

/// Asks the projections about fleets, once agents that lost their supervisors are recorded so.
template <class Query, class Subject>
auto ask_reconciled(const Call& call, const Query& query, const Subject& subject) {
  runtime::reconcile(call.services.log, call.services.warn);
  return call.services.store.ask(query, subject);
}

Tool spawn_fleet() {
  const auto decide = [](Call& call, const mesh::Situation& situation) -> Decision {
    const FleetCreated fleet{.fleet = FleetId::fresh(),
                             .repository = runtime::repository_of(call.services.directory)};
    auto recruits =
        recruit(call, fleet.fleet, call.arguments.get<std::vector<Arguments>>("agents"));
    if (!recruits) return recruits.refusal();
    return mesh::decide(situation,
                        mesh::SpawnFleet{.fleet = fleet, .recruits = std::move(*recruits)});
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    std::vector<AgentId> agents;
    for (const auto* agent : accepted.all<AgentSpawned>()) agents.push_back(agent->agent);
    return object_of({{"fleet_id", accepted.first<FleetCreated>().fleet}, {"agent_ids", agents}});
  };
  return {
      .name = "spawn_fleet",
      .description =
          "Start a fleet of agents, each in its own process, and return at once with fleet_id "
          "and agent_ids. They go on if this server stops. Read their work with collect_results.",
      .input = object(
          {required("agents", list_of(object(agent_arguments()), 1, limits::agents_per_spawn),
                    "The agents to start.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
  };
}

Tool attach_agent() {
  const auto decide = [](Call& call, const mesh::Situation& situation) -> Decision {
    const auto recruits = recruit(call, call.arguments.get<FleetId>("fleet_id"), {call.arguments});
    if (!recruits) return recruits.refusal();
    return mesh::decide(situation, mesh::AttachAgent{recruits->front()});
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& agent = accepted.first<AgentSpawned>();
    return object_of({{"agent_id", agent.agent},
                      {"fleet_id", agent.fleet},
                      {"role", agent.role},
                      {"agent_file", to_json(agent.agent_file)},
                      {"message", "The agent has started. Read its work with collect_results."}});
  };
  auto arguments = agent_arguments();
  arguments.insert(arguments.begin(), fleet_argument());
  return {
      .name = "attach_agent",
      .description = "Start one more agent in a fleet that is running or abandoned.",
      .input = object(std::move(arguments)),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
  };
}

Tool fleet_status() {
  const auto answer = [](Call& call) -> Answer {
    const bool is_summary = call.arguments.find<std::string>("verbosity") == "summary";
    return inspect::json_of(
        ask_reconciled(call, projections::fleet_detail, call.arguments.get<FleetId>("fleet_id")),
        is_summary ? inspect::Verbosity::summary : inspect::Verbosity::full);
  };
  return {
      .name = "fleet_status",
      .description = "Show a fleet and each of its agents. An unknown fleet has no agents.",
      .input =
          object({fleet_argument(), optional("verbosity", one_of({"full", "summary"}),
                                             "summary leaves out prompts, outputs and errors.")}),
      .handler = Query{answer},
  };
}

Tool list_fleets() {
  const auto answer = [](Call& call) -> Answer {
    const std::optional<Repository> any;
    return object_of({{"fleets", inspect::json_of_each(
                                     ask_reconciled(call, projections::fleet_summaries, any))}});
  };
  return {
      .name = "list_fleets",
      .description = "List every fleet, oldest first, with its status and counts of its agents.",
      .handler = Query{answer},
  };
}

JsonObject results_of(const FleetId& fleet, const std::vector<projections::AgentRow>& agents) {
  JsonArray results;
  JsonArray lost;
  JsonArray degraded;
  std::size_t running = 0;
  for (const auto& agent : agents) {
    const auto who =
        object_of({{"agent_id", agent.id}, {"role", agent.role}, {"status", agent.status}});
    const auto how =
        object_of({{"result_contract", agent.result_contract}, {"error", agent.error}}, who);
    results.push_back(
        object_of({{"output", agent.output}, {"stopped_reason", agent.stopped_reason}}, how));

    const bool failed = agent.status == AgentStatus::failed;
    if (mesh::is_live(agent.status)) {
      ++running;
    } else if (failed && agent.result_contract == ResultContract::ok &&
               !is_blank(agent.output.value_or(""))) {
      degraded.push_back(how);
    } else if (agent.status != AgentStatus::complete) {
      const auto* meaning = failed ? "It failed, so its task is not done."
                                   : "Its supervisor was lost before it reported.";
      lost.push_back(object_of({{"meaning", meaning}}, who));
    }
  }
  const auto warning =
      fmt::format("{} of {} agents delivered nothing.", lost.size(), agents.size());
  return object_of({{"fleet_id", fleet},
                    {"total", agents.size()},
                    {"delivered", agents.size() - running - lost.size()},
                    {"lost", lost.size()},
                    {"still_running", running},
                    {"lost_agents", lost},
                    {"degraded_agents", std::move(degraded)},
                    {"warning", lost.empty() ? std::nullopt : std::optional{warning}},
                    {"results", std::move(results)}});
}

Tool collect_results() {
  const auto answer = [](Call& call) -> Answer {
    const auto fleet = call.arguments.get<FleetId>("fleet_id");
    return results_of(fleet, ask_reconciled(call, projections::fleet_detail, fleet).agents);
  };
  return {
      .name = "collect_results",
      .description =
          "Return each agent's output, and how many delivered, were lost or are still running. "
          "It does not wait: call again while still_running is above 0.",
      .input = object({fleet_argument()}),
      .handler = Query{answer},
  };
}

}  // namespace

std::vector<Tool> fleet_tools() {
  return {spawn_fleet(), fleet_status(), list_fleets(), collect_results(), attach_agent()};
}

}  // namespace meshledger::mcp
