#include <algorithm>
#include <cctype>
#include <climits>

#include "mcp/tool.hpp"
#include "mesh/fleets/rules.hpp"
#include "runtime/git/repository.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using namespace shapes;
using runtime::Runtime;

std::vector<Property> agent_arguments() {
  return {
      required("role", words(limits::role_bytes), "A name for its job."),
      required("prompt", words(limits::prompt_bytes), "The task."),
      optional(
          "runtime", identifier(),
          "opencode-cli, claude-cli, codex-cli, local-demo, or one that the operator enabled."),
      optional("agent", identifier(), "A host's premade agent."),
      optional("model", words(limits::model_bytes), "As provider/model."),
      optional("access", one_of<FileAccess>(), "To the project's files."),
      optional("cwd", words(PATH_MAX), "A directory in this repository."),
      optional("isolation", one_of<Isolation>(),
               "worktree commits its work to a branch of its own."),
      optional("workspace_binding", identifier(), "A directory that the operator named."),
      optional("expects_artifact", boolean(), "Fail it unless it makes a file."),
  };
}

/// Whether a program would take `word` for the value of an option, and for nothing else.
bool is_plain(std::string_view word) {
  return !word.empty() && !word.starts_with('-') &&
         std::ranges::none_of(word,
                              [](unsigned char character) { return std::iscntrl(character); });
}

bool is_model_name(const std::string& model, const Runtime& runtime) {
  const bool has_provider = model.find('/') != std::string::npos && !model.starts_with('/');
  const bool may_be_bare =
      runtime.models == Runtime::Models::with_or_without_provider && !model.starts_with('/');
  return (has_provider || may_be_bare) && is_plain(model) &&
         is_plain(mesh::without_provider(model)) && model.find(' ') == std::string::npos;
}

/// What is wrong beyond doubt. As in MeshFleet, the rest fails that one agent at its launch.
std::optional<std::string> objection_to(const AgentSpawned& agent, const Runtime& runtime) {
  if (agent.model && !is_model_name(*agent.model, runtime))
    return "'model' must be provider/model, with no spaces";
  if (agent.agent_file && !is_plain(*agent.agent_file))
    return "'agent' must be a name, and not start with -";
  return runtime.kind == Runtime::Kind::text ? runtime.objection_to(agent) : std::nullopt;
}

std::optional<FileAccess> inherited_access(const mesh::Situation& situation) {
  const auto parent = situation.caller.worker();
  const auto access =
      parent ? situation.history.known(mesh::keys::agent(*parent)).access : std::nullopt;
  return access == FileAccess::read ? access : std::nullopt;
}

/// Whether a reader's child on this runtime is held to reading no less than the reader is.
bool keeps_to_reading(const Runtime& runtime, const mesh::Situation& situation) {
  return runtime.enforces_access ||
         situation.history.known(mesh::keys::tries(situation.caller.actor.id)).runtime ==
             runtime.id;
}

Outcome<mesh::Recruit> recruit(const Call& call, const mesh::Situation& situation,
                               const FleetId& fleet, const Arguments& given) {
  const auto& policy = call.services.policy;
  const auto access = given.find<FileAccess>("access");
  AgentSpawned agent{.agent = AgentId::fresh(),
                     .fleet = fleet,
                     .role = given.get<std::string>("role"),
                     .prompt = given.get<Text>("prompt"),
                     .agent_file = given.find<std::string>("agent"),
                     .model = given.find<std::string>("model"),
                     .workspace_binding = given.find<std::string>("workspace_binding"),
                     .expects_artifact = given.find<bool>("expects_artifact").value_or(false),
                     .access = access ? access : inherited_access(situation),
                     .isolation = given.find<Isolation>("isolation").value_or(Isolation::none),
                     .parent = situation.caller.worker(),
                     .depth_limit = policy.depth_limit};
  const auto runtime =
      policy.enabled_runtime(given.find<std::string>("runtime").value_or(policy.default_runtime));
  if (!runtime) return runtime.refusal();
  if (const auto objection = objection_to(agent, **runtime))
    return refuse(Refusal::invalid_argument, "{}", *objection);
  if (inherited_access(situation) && !keeps_to_reading(**runtime, situation)) {
    return refuse(Refusal::not_allowed,
                  "you may only read, and the runtime {} would not be held to that",
                  (*runtime)->id);
  }
  const auto directory = policy.directory_for(call.services.directory, agent.workspace_binding,
                                              given.find<std::string>("cwd"));
  if (!directory) return directory.refusal();

  auto attempt = policy.attempt_on((*runtime)->id, agent.agent, *directory);
  attempt.requester = agent.parent;
  return mesh::Recruit{.agent = std::move(agent), .attempt = std::move(attempt)};
}

Tool spawn_fleet() {
  const auto decide = [](Call& call, const mesh::Situation& situation) -> Decision {
    mesh::SpawnFleet command{
        .fleet = {.fleet = FleetId::fresh(),
                  .repository = runtime::repository_of(call.services.directory)},
        .recruits = {}};
    for (const auto& given : call.arguments.get<std::vector<Arguments>>("agents")) {
      auto one = recruit(call, situation, command.fleet.fleet, given);
      if (!one)
        return refuse(one.refusal().code, "agents[{}]: {}", command.recruits.size(),
                      one.refusal().message);
      command.recruits.push_back(std::move(*one));
    }
    return call.dispatching(mesh::decide(situation, command));
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    std::vector<AgentId> agents;
    for (const auto* agent : accepted.all<AgentSpawned>()) agents.push_back(agent->agent);
    return object_of({{"fleet_id", accepted.first<FleetCreated>().fleet}, {"agent_ids", agents}});
  };
  return {
      .name = "spawn_fleet",
      .toolsets = {Toolset::core, Toolset::fleets},
      .description =
          "Start agents, each in its own process, and return fleet_id and agent_ids at once. Read "
          "their work with collect_results.",
      .input = object(
          {required("agents", list_of(object(agent_arguments()), 1, limits::agents_per_spawn),
                    "The agents to start.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
  };
}

Tool attach_agent() {
  const auto decide = [](Call& call, const mesh::Situation& situation) -> Decision {
    const auto one =
        recruit(call, situation, call.arguments.get<FleetId>("fleet_id"), call.arguments);
    if (!one) return one.refusal();
    return call.dispatching(mesh::decide(situation, mesh::AttachAgent{*one}));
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
      .input = object(std::move(arguments)),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
  };
}

}  // namespace

std::vector<Tool> spawning_tools() { return {spawn_fleet(), attach_agent()}; }

}  // namespace meshledger::mcp
