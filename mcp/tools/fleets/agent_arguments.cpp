#include "mcp/tools/fleets/agent_arguments.hpp"

#include <algorithm>
#include <cctype>
#include <climits>

#include "mcp/tools/budget_argument.hpp"
#include "mesh/routing/words.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/runtimes/agent_definitions.hpp"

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
std::optional<std::string> check_allowed(const AgentSpawned& agent, const Runtime& runtime) {
  if (agent.model && !is_model_name(*agent.model, runtime))
    return "'model' must be provider/model, with no spaces and no part that starts with -";
  if (agent.agent_file && !is_plain(*agent.agent_file))
    return "'agent' must be a name, and not start with -";
  return runtime.kind == Runtime::Kind::text ? runtime.check_allowed(agent) : std::nullopt;
}

std::optional<FileAccess> inherited_access(const mesh::RuleContext& context) {
  const auto parent = context.caller.worker();
  const auto access =
      parent ? context.history.known(mesh::keys::agent(*parent)).access : std::nullopt;
  return access == FileAccess::read ? access : std::nullopt;
}

/// Whether a reader's child on this runtime is held to reading no less than the reader is.
bool keeps_to_reading(const Runtime& runtime, const mesh::RuleContext& context) {
  return runtime.enforces_access ||
         context.history.known(mesh::keys::tries(context.caller.actor.id)).runtime == runtime.id;
}

std::optional<CapabilityRegistered> capability_of(const AgentSpawned& agent, const Runtime& runtime,
                                                  const Services& services) {
  if (!agent.agent_file) return std::nullopt;
  const auto definition = workers::find_agent_definition(
      services.directory, services.worker_settings.environment, *agent.agent_file, runtime.id);
  if (!definition) return std::nullopt;
  return CapabilityRegistered{.agent = agent.agent,
                              .fleet = agent.fleet,
                              .role = start_of(definition->name, limits::role_bytes),
                              .skills = mesh::skills_in(definition->description)};
}

/// Gives each reviewer that has no runtime the author's, and refuses one that could not vote.
std::optional<Refusal> settle_review(AgentSpawned& agent, const Runtime& own,
                                     const workers::WorkerSettings& worker_settings) {
  if ((agent.base || agent.review) && agent.isolation != Isolation::worktree) {
    return refuse(Refusal::invalid_argument, "'{}' needs the 'isolation' worktree",
                  agent.review ? "review" : "base");
  }
  if (!agent.review) return std::nullopt;
  for (auto& id : agent.review->runtimes) {
    if (id.empty()) id = own.id;
    const auto runtime = worker_settings.enabled_runtime(id);
    if (!runtime) return runtime.refusal();
    if ((*runtime)->kind != Runtime::Kind::agent)
      return refuse(Refusal::invalid_argument, "the runtime {} has no tools, so it cannot review",
                    id);
    if (auto refusal = check_installed(**runtime, worker_settings)) return refusal;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Refusal> check_installed(const Runtime& runtime,
                                       const workers::WorkerSettings& worker_settings) {
  if (worker_settings.environment.locate(runtime.command.front())) return std::nullopt;
  return refuse(Refusal::unknown_runtime, "'runtime' {} cannot be started, as {} is missing; {}",
                runtime.id, runtime.command.front(), runtime.remedy);
}

std::vector<Property> agent_arguments() {
  using namespace schemas;
  return {
      required("role", words(limits::role_bytes).plain(), "A name for its job."),
      required("prompt", words(limits::prompt_bytes), "The task."),
      optional(
          "runtime", identifier(),
          "opencode-cli, claude-cli, codex-cli, acp:gemini, local-demo, or another enabled one."),
      optional("agent", identifier(), "A premade agent, from list_agents."),
      optional("model", words(limits::model_bytes), "As provider/model."),
      optional("access", one_of<FileAccess>(), "Whether it may change files."),
      optional("cwd", words(PATH_MAX), "A directory in this repository."),
      optional("isolation", one_of<Isolation>(), "worktree: its own checkout and branch."),
      optional("base", identifier(), "Where its worktree starts."),
      optional("review", integer(0, limits::most_reviewers), "How many reviewers."),
      optional("review_runtimes", list_of(identifier(), 1, limits::most_reviewers), ""),
      optional("workspace_binding", identifier(), "A directory's name in MESHLEDGER_WORKSPACES."),
      optional("expects_artifact", boolean(), "Fail it unless it makes a file."),
  };
}

InputSchema agent_object(std::vector<Property> properties) {
  return schemas::object(std::move(properties))
      .refusing("budget",
                "an agent draws on its fleet's budget, which is given when the fleet is spawned");
}

TemplateAgent agent_in(const Arguments& args) {
  return {.role = args.get<std::string>("role"),
          .prompt = args.get<Text>("prompt"),
          .agent_file = args.find<std::string>("agent"),
          .runtime = args.find<std::string>("runtime"),
          .model = args.find<std::string>("model"),
          .access = args.find<FileAccess>("access"),
          .cwd = args.find<std::string>("cwd"),
          .isolation = args.find<Isolation>("isolation"),
          .workspace_binding = args.find<std::string>("workspace_binding"),
          .expects_artifact = args.find<bool>("expects_artifact"),
          .base = args.find<std::string>("base"),
          .review = review_of(args.find<std::uint32_t>("review"),
                              args.list<std::string>("review_runtimes"))};
}

std::optional<ReviewTerms> review_of(std::optional<std::uint32_t> reviewers,
                                     const std::vector<std::string>& runtimes) {
  ReviewTerms terms;
  for (std::size_t index = 0; index < reviewers.value_or(runtimes.size()); ++index)
    terms.runtimes.push_back(runtimes.empty() ? "" : runtimes[index % runtimes.size()]);
  return terms.runtimes.empty() ? std::nullopt : std::optional{terms};
}

std::vector<TemplateAgent> agents_in(const Arguments& args) {
  std::vector<TemplateAgent> agents;
  std::ranges::transform(args.get<std::vector<Arguments>>("agents"), std::back_inserter(agents),
                         agent_in);
  return agents;
}

Outcome<mesh::NewAgent> new_agent(const Call& call, const mesh::RuleContext& context,
                                  const FleetId& fleet, const TemplateAgent& wanted) {
  // A worker would read another repository's files for it.
  if (call.scope.reader && call.services.repository()) {
    if (const auto checkout = call.checkout(context.history); !checkout) return checkout.refusal();
  }
  const auto& worker_settings = call.services.worker_settings;
  AgentSpawned agent{.agent = AgentId::fresh(),
                     .fleet = fleet,
                     .role = wanted.role,
                     .prompt = wanted.prompt,
                     .agent_file = wanted.agent_file,
                     .model = wanted.model,
                     .workspace_binding = wanted.workspace_binding,
                     .expects_artifact = wanted.expects_artifact.value_or(false),
                     .access = wanted.access ? wanted.access : inherited_access(context),
                     .isolation = wanted.isolation.value_or(Isolation::none),
                     .parent = context.caller.worker(),
                     .depth_limit = worker_settings.depth_limit,
                     .base = wanted.base,
                     .review = wanted.review};
  const auto runtime =
      worker_settings.enabled_runtime(wanted.runtime.value_or(worker_settings.default_runtime));
  if (!runtime) return runtime.refusal();
  if (const auto reason = check_allowed(agent, **runtime))
    return refuse(Refusal::invalid_argument, "{}", *reason);
  if (auto refusal = settle_review(agent, **runtime, worker_settings)) return *refusal;
  if (inherited_access(context) && !keeps_to_reading(**runtime, context)) {
    return refuse(Refusal::not_allowed, "you may only read, and the runtime {} cannot enforce that",
                  (*runtime)->id);
  }
  const auto directory =
      worker_settings.directory_for(call.services.directory, agent.workspace_binding, wanted.cwd);
  if (!directory) return directory.refusal();

  auto attempt = worker_settings.attempt_on(workers::host_of(call.services.log), (*runtime)->id,
                                            agent.agent, *directory);
  attempt.requester = agent.parent;
  auto capability = capability_of(agent, **runtime, call.services);
  return mesh::NewAgent{.agent = std::move(agent),
                        .attempt = std::move(attempt),
                        .capability = std::move(capability)};
}

Decision spawn(Call& call, const mesh::RuleContext& context,
               const std::vector<TemplateAgent>& agents) {
  mesh::SpawnFleet command{.fleet = {.fleet = FleetId::fresh(),
                                     .repository = call.repository(),
                                     .budget = budget_in(call.arguments)},
                           .new_agents = {}};
  for (const auto& wanted : agents) {
    auto one = new_agent(call, context, command.fleet.fleet, wanted);
    if (!one)
      return refuse(one.refusal().code, "agents[{}]: {}", command.new_agents.size(),
                    one.refusal().message);
    command.new_agents.push_back(std::move(*one));
  }
  return call.dispatching(mesh::decide(context, command));
}

JsonObject ids_spawned_by(const mesh::Accepted& accepted) {
  std::vector<AgentId> agents;
  for (const auto* agent : accepted.all<AgentSpawned>()) agents.push_back(agent->agent);
  return object_of({{"fleet_id", accepted.first<FleetCreated>().fleet}, {"agent_ids", agents}});
}

}  // namespace meshledger::mcp
