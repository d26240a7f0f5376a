// The tools that open an orchestration and give it tasks.

#include "inspect/views/runs/status.hpp"
#include "mcp/tools/budget_argument.hpp"
#include "mcp/tools/runs/task_arguments.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/delegations.hpp"
#include "mesh/runs/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/host.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

/// The workers' own allowance bounds it, and not its permits.
mesh::OpenRun orchestration_for(const Call& call) {
  auto command = open_run_command(call, RunId::fresh(), GraphId::fresh());
  command.run.title = call.arguments.find<Text>("title").value_or(Text::salted("Agent run"));
  command.run.scene = call.arguments.find<FleetId>("collaboration_scene_id");
  command.run.permits = limits::permits_per_run;
  command.run.task_limit = limits::tasks_per_run;
  return command;
}

TaskAdded next_task_of(const mesh::History& history, const RunId& run, const GraphId& graph) {
  return {.task = TaskId::fresh(),
          .run = run,
          .graph = graph,
          .ordinal = mesh::size_of(history, graph),
          .role = "subtask",
          .dependency_failure = DependencyFailure::hold};
}

Tool orchestration_start() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    auto command = orchestration_for(call);
    command.budget = budget_in(call.arguments);
    return mesh::decide(context, command);
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& run = accepted.first<RunOpened>();
    return object_of(
        {{"run_id", run.run}, {"session_key", run.session}, {"status", RunStatus::open}});
  };
  return {
      .name = "orchestration_start",
      .toolsets = {Toolset::graph},
      .description = "Open a run, to which orchestration_add_task adds tasks as they come up.",
      .input = object({optional("title", words(limits::role_bytes), ""),
                       optional("collaboration_scene_id", fleet_reference(),
                                "The fleet whose agents tasks may be handed to."),
                       optional("remote_validator", text(limits::id_bytes), "Has no effect."),
                       budget_argument("What all its tasks may spend."), session_argument()}),
      .handler = Command{.decide = decide, .answer = answer},
  };
}

/// Sets the executor, and the assignee as the executor understands it.
std::optional<Refusal> assign(TaskAdded& task, const Call& call,
                              const mesh::CommandContext& context, const RunOpened& run) {
  const auto executor = call.arguments.find<std::string>("executor").value_or("local");
  task.assignee = call.arguments.find<AgentId>("assigned_to");
  if (executor.starts_with(mesh::remote_prefix)) {
    task.executor = Executor::remote_mesh;
    task.assignee = AgentId{executor.substr(mesh::remote_prefix.size())};
    return std::nullopt;
  }
  task.executor = state_named<Executor>(executor).value_or(Executor::im_projection);
  if (task.executor == Executor::local) return std::nullopt;
  if (!task.assignee)
    return refuse(Refusal::invalid_argument, "'assigned_to' is required for {}", executor);
  const auto peer = call.services.address_book(context.present, call.caller)
                        .agent(task.assignee->str(), run.scene);
  if (!peer) return refuse(peer.refusal().code, "'assigned_to' {}", peer.refusal().message);
  task.assignee = *peer;
  return std::nullopt;
}

Brief brief_in(const Arguments& args) {
  const auto name = args.get<Text>("name");
  const auto filled = [&](std::string_view key) {
    const auto text = args.find<Text>(key);
    return text && !is_blank(text->content()) ? text : std::nullopt;
  };
  const auto context = args.find<Json>("context");
  return {.name = name,
          .description = filled("description"),
          .objective = filled("goal").value_or(filled("description").value_or(name)),
          .context = context ? std::optional{Text::salted(to_text(*context))} : std::nullopt};
}

/// The same task once more, as a mention in the fleet.
TaskAdded projection_of(const mesh::History& history, TaskAdded task) {
  task.task = TaskId::fresh();
  ++task.ordinal;
  task.brief.name =
      Text::salted("project:" + mesh::called(history, task.assignee.value_or(AgentId{})));
  task.executor = Executor::im_projection;
  return task;
}

Decision add_task(Call& call, const mesh::CommandContext& context) {
  const auto& args = call.arguments;
  const auto run = mesh::Run::load(context.history, args.get<RunId>("run_id"));
  if (!run) return run.refusal();
  auto task = next_task_of(context.history, run->id(), run->graph);
  if (const auto role = args.find<std::string>("role")) task.role = role;
  task.brief = brief_in(args);
  task.dependencies = args.list<TaskId>("depends_on");
  task.auto_start = args.find<bool>("auto_start").value_or(true);
  if (auto refusal = assign(task, call, context, run->terms)) return *refusal;
  if (auto refusal = configure_task(task, call, context, args, AttemptOptions{}.amended_by(args)))
    return *refusal;

  mesh::AddTasks command{.run = run->id(), .tasks = {task}};
  if (task.executor == Executor::internal_room && args.find<bool>("project_to_im") == true)
    command.tasks.push_back(projection_of(context.history, task));
  return call.dispatching(decide(context, command));
}

Tool orchestration_add_task() {
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& history = accepted.after.history;
    const auto added = accepted.all<TaskAdded>();
    const auto task = mesh::Task::known(history, added.front()->task, Reading::with_text);
    auto reply = object_of({{"run_id", task.terms.run}}, inspect::status_of(history, task));
    if (added.size() > 1) set_member(reply, "projection_task_id", added.back()->task);
    return reply;
  };
  const auto executor = identifier().matching(
      "^(local|internal_room|im_projection|scene_mention|group_mention|remote:\\S+)$");
  return {
      .name = "orchestration_add_task",
      .toolsets = {Toolset::graph},
      .description =
          "Add a task to a run, and return at once. It starts once its dependencies are completed "
          "or skipped.",
      .input = object(with_attempt_arguments({
          run_argument(),
          required("name", words(limits::role_bytes).plain(), ""),
          optional("description", text(limits::payload_bytes), ""),
          optional("role",
                   one_of({"planner", "subtask", "reviewer", "researcher", "evaluator", "executor",
                           "worker"}),
                   ""),
          optional("goal", text(limits::payload_bytes),
                   "What to do. By default the description, else the name."),
          optional("depends_on", list_of(task_reference(), 0, limits::tasks_per_run).distinct(),
                   "Ids of the tasks in this run that must end first."),
          optional(
              "executor", executor,
              "local starts a worker. internal_room sends it to assigned_to, and im_projection "
              "mentions that agent in its fleet. remote:ID delegates it by A2A."),
          optional("assigned_to", identifier().plain(),
                   "The peer that does the task. With the executor local, a premade agent from "
                   "list_agents."),
          optional("project_to_im", boolean(),
                   "With internal_room, add a mention as a second task."),
          optional("auto_start", boolean(),
                   "false makes the task wait for spawn_task or claim_task."),
          optional("context", any_object(limits::payload_bytes),
                   "Background that is shown to the task's agent."),
          approval_argument(),
          budget_argument("What this task may spend."),
      })),
      .handler = Command{.decide = add_task, .answer = answer},
      .is_open_world = true,
  };
}

/// No host's conversation is in the ledger, so these are the ledger's messages.
JsonArray recent_messages_of(const mesh::History& history, const AgentId& agent) {
  JsonArray messages;
  const auto end = history.end().index;
  for (auto index = end; index > end - std::min(end, limits::forked_events) &&
                         messages.size() < limits::forked_messages;
       --index) {
    const auto event = history.event_at({index - 1});
    const auto* sent = event ? std::get_if<MessageSent>(&event->body) : nullptr;
    if (sent == nullptr ||
        (sent->sender != agent && std::ranges::count(sent->recipients, agent) == 0))
      continue;
    const auto payload =
        history.known(mesh::keys::message(sent->message), Reading::with_text).payload;
    messages.insert(messages.begin(),
                    object_of({{"from", mesh::called(history, sent->sender)},
                               {"payload", start_of(payload.content(), limits::criterion_bytes)}}));
  }
  return messages;
}

std::optional<Text> context_for(const Call& call, const mesh::History& history) {
  const auto& args = call.arguments;
  auto context = object_of({{"tools_to_keep_to", args.find<Json>("tools")},
                            {"skills_to_use", args.find<Json>("skills")}});
  if (args.find<std::string>("context") == "fork")
    set_member(context, "recent_messages", recent_messages_of(history, call.caller.actor.id));
  return context.empty() ? std::nullopt : std::optional{Text::salted(to_text(context))};
}

Decision spawn_anew(Call& call, const mesh::CommandContext& context) {
  const auto& args = call.arguments;
  const auto& history = context.history;
  const auto work = args.find<std::string>("task");
  if (!work)
    return refuse(Refusal::invalid_argument, "'task' is required, unless 'task_id' names one");
  auto run = mesh::Run::latest_of(context.present, session_of(call));
  // Anyone may give any session's key.
  if (run && !call.scope.covers(history, mesh::IdKind::fleet, run->id().str())) run.reset();
  auto opening = orchestration_for(call);
  auto task = run ? next_task_of(history, run->id(), run->graph)
                  : next_task_of(history, opening.run.run, opening.graph.graph);
  task.brief = {.name = args.find<Text>("label").value_or(
                    Text::salted(first_characters(*work, limits::task_name_characters))),
                .objective = Text::salted(*work),
                .context = context_for(call, history)};
  task.assignee = args.find<AgentId>("agent");
  if (auto refusal = configure_task(task, call, context, args, AttemptOptions{}.amended_by(args)))
    return *refusal;
  opening.tasks = {task};
  return call.dispatching(run ? decide(context, mesh::AddTasks{.run = run->id(), .tasks = {task}})
                              : decide(context, opening));
}

Decision spawn(Call& call, const mesh::CommandContext& context) {
  const auto run = call.arguments.find<RunId>("run_id");
  const auto id = call.arguments.find<TaskId>("task_id");
  if (!run && !id) return spawn_anew(call, context);
  if (!run || !id)
    return refuse(Refusal::invalid_argument, "give both 'run_id' and 'task_id', or neither");
  if (budget_in(call.arguments))
    return refuse(Refusal::invalid_argument, "a task gets its 'budget' when it is added");
  if (const auto task = context.history.last(mesh::keys::task(*id)); task && task->run != run)
    return refuse(Refusal::unknown_task, "run {} has no task {}", *run, *id);
  const mesh::StartTask command{.task = *id, .host = workers::host_of(call.services.log)};
  return with_caller_environment(call, context, *id, decide(context, command));
}

JsonObject spawned(const mesh::History& history, const TaskId& id) {
  const auto task = mesh::Task::known(history, id, Reading::with_text);
  auto reply = inspect::details_of(history, task);
  reply.erase("brief");
  return object_of({{"tag", '#' + id.str()}, {"run_id", task.terms.run}}, std::move(reply));
}

Tool spawn_task() {
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) -> Result {
    const auto args = call.arguments.find<TaskId>("task_id");
    const auto id = args ? *args : accepted.first<TaskAdded>().task;
    if (call.arguments.find<bool>("wait") != true) return spawned(accepted.after.history, id);
    return Wait{.until =
                    [id](const mesh::History& history) {
                      return Wait::over_if(mesh::has_ended(mesh::phase_of(history, id)));
                    },
                .longest = Wait::endless,
                .activity = fmt::format("Waiting for task {}", id),
                .answer = [&log = call.services.log,
                           id] { return spawned(mesh::History{log.read()}, id); }};
  };
  const auto names = list_of(identifier(), 0, limits::criteria);
  return {
      .name = "spawn_task",
      .toolsets = {Toolset::graph},
      .description =
          "Have a worker do one task, in your latest active run or a new one. With run_id and "
          "task_id, start a task that was added without auto_start.",
      .input = object(with_attempt_arguments(
          {optional("task", words(limits::payload_bytes), "What to do. Required without task_id."),
           optional("label", words(limits::role_bytes).plain(), "The task's name."),
           optional("agent", identifier().plain(), "A premade agent, from list_agents."),
           optional("wait", boolean(), "Wait for the task, and return its result or error."),
           optional("context", one_of({"fresh", "fork"}),
                    "fork shows the worker your recent mail."),
           optional("tools", names, "Tools that the worker is asked to limit itself to."),
           optional("skills", names, "Skills that the worker is asked to use."),
           optional("run_id", run_reference(), ""), optional("task_id", task_reference(), ""),
           budget_argument("What a new task may spend."), session_argument()},
          false)),
      .handler = Command{.decide = spawn, .answer = answer},
      .is_open_world = true,
      .may_wait = true,
  };
}

}  // namespace

std::vector<Tool> orchestration_tools() {
  return {orchestration_start(), orchestration_add_task(), spawn_task()};
}

}  // namespace meshledger::mcp
