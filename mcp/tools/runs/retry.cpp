#include "mcp/tools/runs/retry.hpp"

#include "inspect/views/runs/status.hpp"
#include "mesh/runs/retries.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/dispatch/run_folder.hpp"
#include "workers/supervision/revision.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

Decision retry_tasks(const Call& call, const mesh::RuleContext& context, const auto& command) {
  return with_environments(call, context, mesh::decide(context, command));
}

Decision retry_worker(Call& call, const mesh::RuleContext& context, const AgentId& agent) {
  if (!context.history.has(mesh::keys::tries(agent)))
    return refuse(Refusal::unknown_agent, "there is no worker {}; see fleet_status", agent);
  auto attempt = workers::next_attempt_of(context.history, agent, call.services.worker_settings);
  attempt.requester = call.caller.worker();
  if (!workers::is_here(call.services.log, attempt.host))
    return refuse(Refusal::not_allowed, "it ran on the machine {}; retry it there", attempt.host);
  return call.dispatching(mesh::decide(context, mesh::RetryWorker{attempt}));
}

/// A task's status names its run and its worker too, so the narrowest of the three counts.
Decision decide_retry(Call& call, const mesh::RuleContext& context) {
  const auto host = workers::host_of(call.services.log);
  const auto agent = call.arguments.find<AgentId>("agent_id");
  const auto run = call.arguments.find<RunId>("run_id");
  auto task = call.arguments.find<TaskId>("task_id");
  if (agent && !task) {
    const auto start = context.history.last(mesh::keys::task_move(*agent));
    if (!start) return retry_worker(call, context, *agent);
    task = start->task;
  }
  if (task) return retry_tasks(call, context, mesh::RetryTasks{.tasks = {*task}, .host = host});
  if (run) return retry_tasks(call, context, mesh::RetryRun{.run = *run, .host = host});
  return refuse(Refusal::invalid_argument, "give 'task_id', 'run_id' or 'agent_id'");
}

JsonObject after_retry(const Call& call, const mesh::Accepted& accepted) {
  const auto& history = accepted.after.history;
  if (const auto* attempt = std::get_if<AttemptQueued>(&accepted.events.front().body)) {
    return object_of({{"ok", true},
                      {"agent_id", attempt->agent},
                      {"fleet_id", history.known(mesh::keys::agent(attempt->agent)).fleet}});
  }
  JsonArray retried;
  for (const auto* move : accepted.all<TaskMoved>()) {
    if (move->to != TaskPhase::waiting) break;
    retried.emplace_back(object_of(
        {{"task_id", move->task}, {"key", history.known(mesh::keys::task(move->task)).key}}));
  }
  const auto& first = accepted.first<TaskMoved>();
  auto reply = object_of({{"ok", true}, {"run_id", first.run}, {"retried", std::move(retried)}});
  if (const auto task = call.arguments.find<TaskId>("task_id")) {
    add_missing_members(
        reply, inspect::status_of(history, mesh::Task::known(history, *task, Reading::with_text)));
  }
  return reply;
}

}  // namespace

Decision with_environments(const Call& call, const mesh::RuleContext& context, Decision retry) {
  const auto& services = call.services;
  if (retry)
    workers::renew_environments(services.log.folder(), context.history, *retry,
                                services.worker_settings.environment);
  return retry;
}

Tool orchestration_retry_task() {
  return {
      .name = "orchestration_retry_task",
      .toolsets = {Toolset::graph},
      .description =
          "Try a failed task, run or worker again. In a goal that also reruns what depended on "
          "the task, and nothing that succeeded.",
      .input = object({optional("task_id", task_reference(), "The task."),
                       optional("run_id", fleet_reference(), "Or every failed task of this run."),
                       optional("agent_id", agent_reference(), "Or this worker.")}),
      .handler = Command{.decide = decide_retry, .answer = after_retry},
      .is_open_world = true,
  };
}

}  // namespace meshledger::mcp
