#include <map>

#include "inspect/views/runs/results.hpp"
#include "inspect/views/runs/tree.hpp"
#include "mcp/tools/budget_argument.hpp"
#include "mcp/tools/fleets/agent_arguments.hpp"
#include "mcp/tools/runs/retry.hpp"
#include "mcp/tools/runs/task_arguments.hpp"
#include "mesh/budgets/stops.hpp"
#include "mesh/runs/creation.hpp"
#include "mesh/runs/retries.hpp"
#include "mesh/runs/rules.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/host.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

/// As GoalMesh spells its ids.
template <class Id>
Id fresh(std::string_view prefix) {
  return Id{fmt::format("{}-{}", prefix, fresh_uuid())};
}

InputSchema criteria(std::int64_t least) {
  return list_of(words(limits::criterion_bytes), least, limits::criteria);
}

InputSchema goal_schema() {
  return closed(
      {required("statement", words(limits::payload_bytes), "The goal that all tasks share."),
       required("success_criteria", criteria(1), ""), optional("constraints", criteria(0), "")});
}

InputSchema task_schema() {
  return closed(with_attempt_arguments(
      {required("key", identifier().plain(), "The task's name, for depends_on."),
       required("description", words(limits::payload_bytes), "A short title."),
       required("objective", words(limits::payload_bytes), "What its agent is to do."),
       required("acceptance_criteria", criteria(1), ""),
       optional("expected_outputs", criteria(0), ""),
       optional(
           "depends_on", list_of(identifier(), 0, limits::tasks_per_run).distinct(),
           "Keys of the tasks that must end first. This task gets their summaries and commits."),
       optional("dependency_failure", one_of({"fail", "skip", "partial"}),
                "What to do if a dependency is not achieved: fail (the default), or partial to run "
                "without it."),
       optional(
           "auto_start", boolean(),
           "false starts no worker, so that a joined agent can take the task with claim_task."),
       approval_argument(), budget_argument("What this task may spend.")},
      false));
}

/// A program that has gone since the runtime was enabled.
std::optional<Refusal> check_runtime(const workers::WorkerSettings& worker_settings,
                                     const TaskAdded& task) {
  const auto* runtime =
      task.worker && task.auto_start ? worker_settings.find_runtime(task.worker->runtime) : nullptr;
  return runtime == nullptr ? std::nullopt : check_installed(*runtime, worker_settings);
}

TaskAdded task_in(const Arguments& args, const GraphOpened& graph) {
  return {.task = fresh<TaskId>("task"),
          .run = graph.run,
          .graph = graph.graph,
          .key = args.get<std::string>("key"),
          .brief = {.description = args.get<Text>("description"),
                    .objective = args.get<Text>("objective"),
                    .acceptance_criteria = args.list<Text>("acceptance_criteria"),
                    .expected_outputs = args.list<Text>("expected_outputs")},
          .dependency_failure =
              args.find<DependencyFailure>("dependency_failure").value_or(DependencyFailure::fail),
          .auto_start = args.find<bool>("auto_start").value_or(true)};
}

Outcome<std::vector<TaskAdded>> tasks_in(const Call& call, const mesh::RuleContext& context,
                                         const GraphOpened& graph,
                                         const AttemptOptions& inherited) {
  const auto listed = call.arguments.list<Arguments>("tasks");
  const auto usual = inherited.amended_by(call.arguments);
  std::vector<TaskAdded> tasks;
  std::map<std::string, TaskId> ids;
  for (const auto& args : listed) {
    auto& task = tasks.emplace_back(task_in(args, graph));
    task.ordinal = static_cast<std::uint32_t>(ids.size());
    ids.emplace(args.get<std::string>("key"), task.task);
    auto refusal = configure_task(task, call, context, args, usual.amended_by(args));
    if (!refusal) refusal = check_runtime(call.services.worker_settings, task);
    if (refusal) return mesh::about(task, *refusal);
  }
  for (auto& task : tasks) {
    for (const auto& key : listed[task.ordinal].list<std::string>("depends_on")) {
      if (!ids.contains(key)) {
        auto refusal = refuse(Refusal::dependency_missing,
                              "dependency_missing: task {} depends on {}, which is not the key of "
                              "a task in this call",
                              task.key.value_or(""), key);
        refusal.item = mesh::item_of(task) + ".depends_on";
        return refusal;
      }
      task.dependencies.push_back(ids.at(key));
    }
  }
  return tasks;
}

void set_terms(GraphOpened& graph, const Call& call) {
  graph.size = call.arguments.list<Arguments>("tasks").size();
  graph.mode = call.arguments.find<FailureMode>("failure_mode")
                   .value_or(call.services.worker_settings.graph_failure_mode);
  graph.quorum = call.arguments.find<std::uint32_t>("quorum");
}

bool are_asked_again(const std::vector<mesh::Task>& tasks, const Arguments& args) {
  return std::ranges::equal(
      tasks, args.list<Arguments>("tasks"), [](const mesh::Task& task, const Arguments& asked) {
        return task.terms.key == asked.get<std::string>("key") &&
               task.terms.brief.objective.content() == asked.get<std::string>("objective");
      });
}

/// Retries those that did not finish. The call then waits for their graph as it did before.
Decision go_on_with(const std::vector<mesh::Task>& tasks, const Call& call,
                    const mesh::RuleContext& context) {
  mesh::RetryTasks retry{.tasks = {}, .host = workers::host_of(call.services.log)};
  for (const auto& task : tasks) {
    if (task.may_be_retried()) retry.tasks.push_back(task.id());
  }
  return retry.tasks.empty() ? nothing()
                             : with_environments(call, context, mesh::decide(context, retry));
}

Decision nest(const Call& call, const mesh::RuleContext& context, const mesh::Task& parent) {
  for (const auto* name : {"goal", "max_concurrency", "run_timeout_ms", "budget", "background"}) {
    if (call.arguments.find<Json>(name).value_or(false) == false) continue;
    return refuse(Refusal::invalid_argument,
                  "'{}' is not allowed when a task nests tasks: they share its run's goal and "
                  "budgets, and the call waits for them",
                  name);
  }
  if (const auto earlier = mesh::interrupted_graph_of(context.history, parent)) {
    const auto tasks = mesh::tasks_of(context.history, *earlier, Reading::with_text);
    if (are_asked_again(tasks, call.arguments)) return go_on_with(tasks, call, context);
  }
  GraphOpened graph{
      .graph = fresh<GraphId>("invocation"), .run = parent.terms.run, .parent = parent.id()};
  set_terms(graph, call);
  const auto order = parent.terms.worker.value_or(WorkerOrder{});
  auto tasks = tasks_in(call, context, graph,
                        {.runtime = order.runtime, .model = order.model, .access = order.access});
  if (!tasks) return tasks.refusal();
  return decide(context, mesh::NestGraph{.graph = graph, .tasks = std::move(*tasks)});
}

Decision open(const Call& call, const mesh::RuleContext& context) {
  const auto& worker_settings = call.services.worker_settings;
  const auto goal = call.arguments.find<Arguments>("goal");
  if (!goal)
    return refuse(Refusal::invalid_argument,
                  "'goal' is required, unless the caller is itself a goal's task");
  const auto permits = call.arguments.find<std::uint32_t>("max_concurrency")
                           .value_or(worker_settings.graph_concurrency);
  if (const auto most = std::max(worker_settings.most_running, worker_settings.graph_concurrency);
      permits > most) {
    return refuse(Refusal::invalid_argument,
                  "'max_concurrency' must be at most {} (MESHLEDGER_MAX_WORKERS)", most);
  }
  const auto timeout =
      std::min(call.arguments.find<Duration>("run_timeout_ms").value_or(Duration::max()),
               worker_settings.graph_timeout.value_or(Duration::max()));

  auto command = open_run_command(call, fresh<RunId>("swarm"), fresh<GraphId>("invocation"));
  command.run.goal = {.statement = goal->get<Text>("statement"),
                      .success_criteria = goal->list<Text>("success_criteria"),
                      .constraints = goal->list<Text>("constraints")};
  command.budget = budget_in(call.arguments);
  command.run.permits = permits;
  command.run.task_limit = worker_settings.graph_tasks;
  if (timeout != Duration::max()) command.run.deadline = context.now + timeout;
  set_terms(command.graph, call);
  auto tasks = tasks_in(call, context, command.graph, {});
  if (!tasks) return tasks.refusal();
  command.tasks = std::move(*tasks);
  return decide(context, command);
}

Answer conclusion_of(const eventlog::Log& log, const GraphOpened& graph) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const auto reason = history.known(mesh::keys::graph_end(graph.graph)).reason;
  if (reason != GraphEnding::cancelled && reason != GraphEnding::deadline_exceeded)
    return inspect::result_of(history, graph.graph);
  auto refusal =
      refuse(reason == GraphEnding::cancelled ? Refusal::cancelled : Refusal::deadline_exceeded,
             "{}: the tasks were stopped; orchestration_status shows their results so far",
             name_of(reason));
  refusal.facts = {{"run_id", graph.run.str()}};
  return refusal;
}

/// A caller whose identity has ended meanwhile cancels nothing.
void cancel(const Services& services, const std::optional<Signer>& key, const GraphId& graph) {
  services.log.transact([&](eventlog::Batch& batch) {
    if (const auto caller = mesh::identify(mesh::History{batch}, key))
      std::ignore = mesh::execute(batch, *caller, mesh::rule_for(mesh::CancelGraph{graph}));
  });
  services.dispatcher.advance();
}

/// The graph that the call has opened, or the nested one that it has taken up again.
GraphOpened graph_of(const mesh::Accepted& accepted) {
  const auto parent =
      accepted.all<GraphOpened>().empty() ? mesh::enclosing_task(accepted.after) : std::nullopt;
  return parent ? accepted.after.history.known(mesh::keys::graphs(parent->id()))
                : accepted.first<GraphOpened>();
}

Result answer(const Call& call, const mesh::Accepted& accepted) {
  const auto graph = graph_of(accepted);
  if (call.arguments.find<bool>("background").value_or(false)) {
    return object_of({{"run_id", graph.run},
                      {"status", RunStatus::running},
                      {"note",
                       "orchestration_status waits for the result, and cancel_fleet with "
                       "the same id stops the run."}},
                     inspect::result_of(accepted.after.history, graph.graph));
  }
  // A parent has its answer only once it has a permit again.
  const auto until = [graph](const mesh::History& history) {
    return Wait::over_if(
        (graph.parent ? mesh::end_of(history, graph.graph).has_value()
                      : history.has(mesh::keys::graph_end(graph.graph))) &&
        !(graph.parent && mesh::is_parked(mesh::phase_of(history, *graph.parent))));
  };
  const auto news = [graph](const mesh::History& history) {
    return fmt::format("Run {}: {}", graph.run, inspect::progress_of(history, graph.graph));
  };
  return Wait{
      .until = until,
      .longest = Wait::endless,
      .activity = "",
      .answer = std::bind_front(conclusion_of, std::cref(call.services.log), graph),
      .news = news,
      .on_cancel = std::bind_front(cancel, std::cref(call.services), call.caller.key, graph.graph)};
}

Tool goal_mesh() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    const auto parent = mesh::enclosing_task(context);
    return call.dispatching(parent ? nest(call, context, *parent) : open(call, context));
  };
  return {
      .name = "goal_mesh",
      .toolsets = {Toolset::graph},
      .description =
          "Run a graph of tasks toward one goal, with one agent per task, and return their "
          "reports. A completed task that reports not_achieved or blocked counts as failed. "
          "The arguments from runtime to max_attempts are defaults, which each "
          "task can override.",
      .input = closed(with_attempt_arguments({
          optional("goal", goal_schema(), "Required, unless you are yourself a goal's task."),
          required("tasks", list_of(task_schema(), 1, limits::tasks_per_run).distinct("key"),
                   "The tasks, in any order."),
          optional("failure_mode", one_of<FailureMode>(),
                   "collect_all runs every task, fail_fast stops at the first failure, and quorum "
                   "stops once enough tasks are achieved."),
          required("quorum", integer(1, limits::tasks_per_run), "How many tasks must be achieved.")
              .when("failure_mode", "quorum"),
          optional("max_concurrency", integer(1, limits::permits_per_run),
                   "How many tasks may run at once."),
          optional("run_timeout_ms", integer(1, limits::longest_timeout.count()),
                   "The time limit of the whole run."),
          budget_argument("What the whole run may spend."),
          optional("background", boolean(), "Return run_id at once, for orchestration_status."),
      })),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
      .may_wait = true,
      .abridge = inspect::abridged,
  };
}

}  // namespace

std::vector<Tool> goal_tools() { return {goal_mesh()}; }

}  // namespace meshledger::mcp
