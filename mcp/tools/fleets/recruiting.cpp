#include "mcp/tools/fleets/recruiting.hpp"

#include <algorithm>
#include <cctype>
#include <climits>

#include "mesh/routing/words.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/runtimes/premade.hpp"

namespace meshledger::mcp {
namespace {

using workers::Runtime;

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
    return "'model' must be provider/model, with no spaces and no part that starts with -";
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

std::optional<CapabilityRegistered> capability_of(const AgentSpawned& agent, const Runtime& runtime,
                                                  const Services& services) {
  if (!agent.agent_file) return std::nullopt;
  const auto premade = workers::premade_agent(services.directory, services.policy.environment,
                                              *agent.agent_file, runtime.id);
  if (!premade) return std::nullopt;
  return CapabilityRegistered{.agent = agent.agent,
                              .fleet = agent.fleet,
                              .role = start_of(premade->name, limits::role_bytes),
                              .skills = mesh::skills_in(premade->description)};
}

}  // namespace

std::vector<Property> agent_arguments() {
  using namespace shapes;
  return {
      required("role", words(limits::role_bytes).plain(), "A name for its job."),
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

TemplateAgent agent_in(const Arguments& given) {
  return {.role = given.get<std::string>("role"),
          .prompt = given.get<Text>("prompt"),
          .agent_file = given.find<std::string>("agent"),
          .runtime = given.find<std::string>("runtime"),
          .model = given.find<std::string>("model"),
          .access = given.find<FileAccess>("access"),
          .cwd = given.find<std::string>("cwd"),
          .isolation = given.find<Isolation>("isolation"),
          .workspace_binding = given.find<std::string>("workspace_binding"),
          .expects_artifact = given.find<bool>("expects_artifact")};
}

std::vector<TemplateAgent> agents_in(const Arguments& given) {
  std::vector<TemplateAgent> agents;
  std::ranges::transform(given.get<std::vector<Arguments>>("agents"), std::back_inserter(agents),
                         agent_in);
  return agents;
}

Outcome<mesh::Recruit> recruit(const Call& call, const mesh::Situation& situation,
                               const FleetId& fleet, const TemplateAgent& wanted) {
  // A worker would read another repository's files for it.
  if (call.scope.reader && call.services.repository()) {
    if (const auto checkout = call.checkout(situation.history); !checkout)
      return checkout.refusal();
  }
  const auto& policy = call.services.policy;
  AgentSpawned agent{.agent = AgentId::fresh(),
                     .fleet = fleet,
                     .role = wanted.role,
                     .prompt = wanted.prompt,
                     .agent_file = wanted.agent_file,
                     .model = wanted.model,
                     .workspace_binding = wanted.workspace_binding,
                     .expects_artifact = wanted.expects_artifact.value_or(false),
                     .access = wanted.access ? wanted.access : inherited_access(situation),
                     .isolation = wanted.isolation.value_or(Isolation::none),
                     .parent = situation.caller.worker(),
                     .depth_limit = policy.depth_limit};
  const auto runtime = policy.enabled_runtime(wanted.runtime.value_or(policy.default_runtime));
  if (!runtime) return runtime.refusal();
  if (const auto objection = objection_to(agent, **runtime))
    return refuse(Refusal::invalid_argument, "{}", *objection);
  if (inherited_access(situation) && !keeps_to_reading(**runtime, situation)) {
    return refuse(Refusal::not_allowed,
                  "you may only read, and the runtime {} would not be held to that",
                  (*runtime)->id);
  }
  const auto directory =
      policy.directory_for(call.services.directory, agent.workspace_binding, wanted.cwd);
  if (!directory) return directory.refusal();

  auto attempt = policy.attempt_on(workers::host_of(call.services.log), (*runtime)->id, agent.agent,
                                   *directory);
  attempt.requester = agent.parent;
  auto capability = capability_of(agent, **runtime, call.services);
  return mesh::Recruit{.agent = std::move(agent),
                       .attempt = std::move(attempt),
                       .capability = std::move(capability)};
}

Decision spawn(Call& call, const mesh::Situation& situation,
               const std::vector<TemplateAgent>& agents) {
  mesh::SpawnFleet command{.fleet = {.fleet = FleetId::fresh(), .repository = call.repository()},
                           .recruits = {}};
  for (const auto& wanted : agents) {
    auto one = recruit(call, situation, command.fleet.fleet, wanted);
    if (!one)
      return refuse(one.refusal().code, "agents[{}]: {}", command.recruits.size(),
                    one.refusal().message);
    command.recruits.push_back(std::move(*one));
  }
  return call.dispatching(mesh::decide(situation, command));
}

JsonObject ids_spawned_by(const mesh::Accepted& accepted) {
  std::vector<AgentId> agents;
  for (const auto* agent : accepted.all<AgentSpawned>()) agents.push_back(agent->agent);
  return object_of({{"fleet_id", accepted.first<FleetCreated>().fleet}, {"agent_ids", agents}});
}

}  // namespace meshledger::mcp
