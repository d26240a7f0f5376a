// The tools that show a run, and steer an orchestration.

#include "inspect/views/runs/results.hpp"
#include "inspect/views/runs/status.hpp"
#include "inspect/views/runs/tree.hpp"
#include "mcp/tools/budget_argument.hpp"
#include "mcp/tools/page.hpp"
#include "mcp/tools/runs/retry.hpp"
#include "mcp/tools/runs/task_arguments.hpp"
#include "mesh/runs/rules.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

struct StatusQuery {
  RunId run;
  /// For this one alone, and whole.
  std::optional<TaskId> task;
  Position after;
  Page page;

  bool is_settled(const mesh::History& history) const {
    if (task) return mesh::has_ended(mesh::phase_of(history, *task));
    return mesh::Run::known(history, run).is_at_rest(history);
  }

  JsonObject answer(const mesh::History& history) const {
    const auto known = mesh::Run::known(history, run, Reading::with_text);
    auto reply = inspect::status_of(history, known);
    if (task) {
      const auto details =
          inspect::details_of(history, mesh::Task::known(history, *task, Reading::with_text));
      return object_of({{"tasks", JsonArray{details}}}, std::move(reply));
    }
    auto tasks = page;
    for (const auto& each : mesh::tasks_of(history, mesh::keys::graphs(run), Reading::with_text)) {
      const auto position = each.terms.position;
      if (position > after && !tasks.add(inspect::status_of(history, each), position)) break;
    }
    if (!known.terms.goal) {
      const auto state = inspect::state_of(history, run);
      add_missing_members(reply, state);
    } else if (!mesh::is_active(known.status) && after == Position{}) {
      set_member(reply, "result", inspect::result_of(history, known.graph));
    }
    return tasks.closing(object_of({{"tasks", tasks.items()}}, std::move(reply)));
  }
};

Result await_status(Call& call) {
  const auto& args = call.arguments;
  const auto after = cursor_in(call);
  if (!after) return after.refusal();
  const StatusQuery question{.run = args.get<RunId>("run_id"),
                             .task = args.find<TaskId>("task_id"),
                             .after = *after,
                             .page = Page::whole_unless(args.find<std::int64_t>("limit"))};
  call.services.dispatcher.advance();

  const auto& log = call.services.log;
  const auto run = mesh::Run::load(mesh::History{log.read()}, question.run);
  if (!run) return run.refusal();
  if (question.task) {
    const auto task = mesh::History{log.read()}.last(mesh::keys::task(*question.task));
    if (!task || task->run != question.run)
      return refuse(Refusal::unknown_task, "run {} has no task {}", question.run, *question.task);
  }
  return Wait{
      .until =
          [question](const mesh::History& history) {
            return Wait::over_if(question.is_settled(history));
          },
      .longest = args.find<Duration>("wait_ms").value_or(Duration{}),
      .activity = "",
      .answer =
          [question, &log] {
            auto status = question.answer(mesh::History{log.read()});
            return with_budget(log, Account::of(question.run), std::move(status));
          },
      .news = [graph = run->graph](
                  const mesh::History& history) { return inspect::progress_of(history, graph); }};
}

JsonObject abridged_status(JsonObject status) {
  if (auto* result = find_member(status, "result")) *result = inspect::abridged(as_object(*result));
  return status;
}

Tool orchestration_status() {
  return {
      .name = "orchestration_status",
      .toolsets = {Toolset::graph},
      .description =
          "Show a run and its tasks. A run of goal_mesh that has ended also has its result. To "
          "wait, give wait_ms, and call again while it is running or waiting.",
      .input =
          object({run_argument(),
                  optional("task_id", task_reference(), "Only this task, with its whole result."),
                  optional("wait_ms", integer(0, limits::longest_wait.count()),
                           "How long to wait for the run, or that task, to end."),
                  limit_argument("Most tasks to list. By default, all."), cursor_argument()}),
      .handler = Query{await_status},
      .may_wait = true,
      .abridge = abridged_status,
  };
}

Tool orchestration_patch_state() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    return mesh::decide(
        context, mesh::PatchRun{.run = call.arguments.get<RunId>("run_id"),
                                .patch = Text::salted(to_text(call.arguments.get<Json>("patch")))});
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& patched = accepted.first<RunPatched>();
    return object_of({{"ok", true}, {"run_id", patched.run}, {"state_version", patched.version}});
  };
  return {
      .name = "orchestration_patch_state",
      .toolsets = {Toolset::graph},
      .description = "Set keys of a run's state, which orchestration_status shows.",
      .input =
          object({run_argument(), required("patch", any_object(limits::payload_bytes),
                                           "The keys to set. Each replaces any earlier value.")}),
      .handler = Command{.decide = decide, .answer = answer},
  };
}

Tool orchestration_complete() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    return mesh::decide(context,
                        mesh::CompleteRun{.run = call.arguments.get<RunId>("run_id"),
                                          .is_forced = call.arguments.find<bool>("force") == true});
  };
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) {
    const auto run = mesh::Run::known(accepted.after.history, call.arguments.get<RunId>("run_id"));
    return object_of({{"ok", true}, {"run_id", run.id()}, {"status", run.status}});
  };
  return {
      .name = "orchestration_complete",
      .toolsets = {Toolset::graph},
      .description =
          "Close a run whose tasks have ended. The run fails if any task failed. To stop its tasks "
          "instead, give its id to cancel_fleet.",
      .input = object(
          {run_argument(),
           optional(
               "force", boolean(),
               "Mark the run completed whatever the state of its tasks, and do not stop them.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_idempotent = true,
  };
}

Tool orchestration_skip_task() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    return call.dispatching(
        mesh::decide(context, mesh::SkipTask{.task = call.arguments.get<TaskId>("task_id"),
                                             .reason = call.arguments.find<Text>("reason")}));
  };
  return {
      .name = "orchestration_skip_task",
      .toolsets = {Toolset::graph},
      .description =
          "Cancel a task that has not begun. In an orchestration it may also have failed, and "
          "those that depend on it may then start.",
      .input = object({task_argument(), optional("reason", text(limits::payload_bytes),
                                                 "Why. It is recorded as the task's error.")}),
      .handler = Command{.decide = decide, .answer = task_after},
      .is_idempotent = true,
      .is_open_world = true,
      .is_destructive = true,
  };
}

}  // namespace

std::vector<Tool> run_tools() {
  return {orchestration_status(), orchestration_patch_state(), orchestration_complete(),
          orchestration_retry_task(), orchestration_skip_task()};
}

}  // namespace meshledger::mcp
