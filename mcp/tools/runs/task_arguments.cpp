#include "mcp/tools/runs/task_arguments.hpp"

#include <set>

#include "inspect/views/runs/status.hpp"
#include "mcp/tools/budget_argument.hpp"
#include "mcp/tools/fleets/agent_arguments.hpp"
#include "mesh/runs/scheduler/briefs.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/dispatch/run_folder.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

Outcome<WorkerOrder> order_for(const Call& call, const mesh::RuleContext& context,
                               const TaskAdded& task, const AttemptOptions& options) {
  const auto& worker_settings = call.services.worker_settings;
  const auto runtime =
      worker_settings.enabled_runtime(options.runtime.value_or(worker_settings.default_runtime));
  if (!runtime) return runtime.refusal();
  TemplateAgent wanted{.role = "",
                       .prompt = {},
                       .runtime = options.runtime,
                       .model = options.model,
                       .access = options.access,
                       .isolation = options.isolation};
  // These may be a whole graph's defaults, which its readers and its tasks outside worktrees pass
  // over.
  if (options.isolation == Isolation::worktree) wanted.base = options.base;
  if (options.access != FileAccess::read) {
    wanted.review =
        review_of(options.reviewers, options.review_runtimes.value_or(std::vector<std::string>{}));
  }
  if (task.assignee && (*runtime)->takes_agent) wanted.agent_file = task.assignee->str();
  const auto created = new_agent(call, context, task.run, wanted);
  if (!created) return created.refusal();

  const auto& [agent, attempt, capability] = *created;
  if (const auto reason = worker_settings.check_allowed(**runtime, agent))
    return refuse(Refusal::invalid_argument, "{}", *reason);
  return WorkerOrder{.runtime = attempt.runtime,
                     .host = attempt.host,
                     .directory = attempt.directory,
                     .allowance = attempt.allowance,
                     .agent_file = agent.agent_file,
                     .model = agent.model,
                     .access = agent.access,
                     .isolation = agent.isolation,
                     .parent = agent.parent,
                     .depth_limit = agent.depth_limit,
                     .base = agent.base,
                     .review = agent.review};
}

ApprovalTerms approval_in(const Arguments& args) {
  auto voters = args.list<AgentId>("voters");
  const auto all = static_cast<std::uint32_t>(voters.size());
  return {.voters = std::move(voters),
          .quorum = args.find<std::uint32_t>("quorum").value_or(all),
          .require_authenticated = args.find<bool>("require_authenticated").value_or(false)};
}

}  // namespace

std::vector<Property> with_attempt_arguments(std::vector<Property> properties, bool are_described) {
  auto more = agent_arguments();
  std::erase_if(more, [](const Property& each) {
    return !std::set<std::string_view>{"runtime", "model",  "access",         "isolation",
                                       "base",    "review", "review_runtimes"}
                .contains(each.name);
  });
  more.push_back(optional("timeout_ms", integer(1, limits::longest_timeout.count()),
                          "The time limit of one attempt."));
  more.push_back(optional("max_attempts", integer(1, limits::most_task_attempts),
                          "Above 1, a task that fails is tried again."));
  for (auto& property : more) {
    if (!are_described) property.description = "";
    properties.push_back(std::move(property));
  }
  return properties;
}

Property approval_argument() {
  return optional(
      "approval",
      closed({required(
                  "voters",
                  list_of(reference(InputSchema::ReferenceKind::voter), 1, limits::agents_per_fleet)
                      .distinct(),
                  "Agents and people."),
              optional("quorum", integer(1, limits::agents_per_fleet),
                       "How many voters must approve. By default, all."),
              optional("require_authenticated", boolean(), "Take only signed ballots.")}),
      "A vote that must pass before the task starts. It opens once the task's dependencies are "
      "done.");
}

Property session_argument() {
  return optional("session_key", identifier(),
                  "Groups your runs. By default your agent id, else your repository.");
}

Property run_argument() { return required("run_id", run_reference(), "The run."); }

Property task_argument() { return required("task_id", task_reference(), "The task."); }

AttemptOptions AttemptOptions::amended_by(const Arguments& args) const {
  auto amended = *this;
  const auto amend = [&]<class T>(std::optional<T>& wish, std::string_view name) {
    if (auto value = args.find<T>(name)) wish = std::move(value);
  };
  amend(amended.runtime, "runtime");
  if (runtime && amended.runtime != runtime) amended.model.reset();
  amend(amended.model, "model");
  amend(amended.access, "access");
  amend(amended.isolation, "isolation");
  amend(amended.base, "base");
  amend(amended.reviewers, "review");
  amend(amended.review_runtimes, "review_runtimes");
  amend(amended.timeout, "timeout_ms");
  amend(amended.max_attempts, "max_attempts");
  return amended;
}

std::optional<Refusal> configure_task(TaskAdded& task, const Call& call,
                                      const mesh::RuleContext& context, const Arguments& args,
                                      const AttemptOptions& options) {
  task.author = call.caller.actor.id;
  task.timeout = options.timeout;
  task.budget = budget_in(args);
  task.max_attempts = options.max_attempts.value_or(1);
  if (const auto approval = args.find<Arguments>("approval"))
    task.approval = approval_in(*approval);
  if (task.approval && task.approval->require_authenticated) {
    if (const auto doubt = mesh::voters_warning(context.history, task)) {
      return refuse(Refusal::invalid_council, "'approval' takes only signed ballots, but {}",
                    *doubt);
    }
  }
  if (task.executor == Executor::remote_mesh)
    task.delegate_host = workers::host_of(call.services.log);
  if (task.executor != Executor::local) return std::nullopt;
  auto order = order_for(call, context, task, options);
  if (!order) return order.refusal();
  task.worker = std::move(*order);
  return std::nullopt;
}

Decision with_caller_environment(const Call& call, const mesh::RuleContext& context,
                                 const TaskId& task, Decision decision) {
  if (!decision) return decision;
  const auto& services = call.services;
  if (const auto terms = context.history.known(mesh::keys::task(task));
      workers::needs_environment(terms)) {
    workers::keep_environment(workers::environment_file_of(services.log.folder(), terms),
                              services.worker_settings.environment);
  }
  return decision;
}

JsonObject task_after(const Call& call, const mesh::Accepted& accepted) {
  const auto& history = accepted.after.history;
  const auto task =
      mesh::Task::known(history, call.arguments.get<TaskId>("task_id"), Reading::with_text);
  return object_of({{"ok", true}, {"run_id", task.terms.run}}, inspect::status_of(history, task));
}

std::string session_of(const Call& call) {
  if (auto key = call.arguments.find<std::string>("session_key")) return *std::move(key);
  if (call.caller.actor.is_authenticated()) return call.caller.actor.id.str();
  return call.repository().value_or(Repository{call.services.directory.string()}).str();
}

mesh::OpenRun open_run_command(const Call& call, RunId run, GraphId graph) {
  return {.run = {.run = run,
                  .session = session_of(call),
                  .parent = call.caller.worker(),
                  .needs_achievement = true},
          .repository = call.repository(),
          .graph = {.graph = std::move(graph), .run = std::move(run)}};
}

}  // namespace meshledger::mcp
