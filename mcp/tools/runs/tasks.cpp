// The tools of an agent that does a task without having been started for it.

#include "inspect/views/runs/status.hpp"
#include "mcp/tools/runs/task_arguments.hpp"
#include "mesh/runs/rules.hpp"
#include "schema/json/task_report.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

Outcome<TaskId> task_to_claim(const Call& call, const mesh::Present& present) {
  if (auto named = call.arguments.find<TaskId>("task_id")) return *std::move(named);
  const auto run = call.arguments.find<RunId>("run_id");
  if (run) {
    if (const auto found = mesh::Run::load(present, *run); !found) return found.refusal();
  }
  const auto tasks = run ? mesh::claimable_tasks(present, *run)
                         : mesh::claimable_tasks(present, call.repository());
  if (tasks.empty()) return refuse(Refusal::nothing_to_claim, "no task is ready to be claimed");
  return tasks.front().task;
}

Tool claim_task() {
  // A claim that has expired is recorded as such before another is decided.
  const auto prepare = [](const Services& services, const Arguments& /*args*/) -> Command::Decide {
    services.dispatcher.advance();
    return [](Call& call, const mesh::CommandContext& context) -> Decision {
      const auto task = task_to_claim(call, context.present);
      if (!task) return task.refusal();
      return decide(context,
                    mesh::ClaimTask{.task = *task,
                                    .agent = call.arguments.get<AgentId>("agent_id"),
                                    .lease = call.arguments.find<Duration>("ttl_ms").value_or(
                                        limits::usual_lease)});
    };
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& history = accepted.after.history;
    const auto claims = accepted.all<TaskMoved>();
    const auto& id = claims.empty() ? accepted.first<TaskReported>().task : claims.front()->task;
    const auto task = mesh::Task::known(history, id, Reading::with_text);
    return object_of({{"ok", true}, {"run_id", task.terms.run}},
                     inspect::details_of(history, task));
  };
  const auto refusal_as_result = [](const Call& /*call*/, const mesh::RuleContext& /*context*/,
                                    const Refusal& refusal) -> std::optional<JsonObject> {
    if (refusal.code != Refusal::nothing_to_claim) return std::nullopt;
    return object_of({{"ok", false}, {"reason", refusal.message}});
  };
  return {
      .name = "claim_task",
      .toolsets = {Toolset::core, Toolset::team, Toolset::graph},
      .description =
          "Take a ready task and its brief, until the claim expires. End it with report_task. ok "
          "is false if none is ready.",
      .input = object(
          {own_agent("agent_id", "A joined agent."),
           optional("task_id", task_reference(), "By default, the longest ready."),
           optional("run_id", run_reference(), "Where to look. By default, in this repository."),
           optional("ttl_ms", integer(1, limits::longest_claim.count()),
                    "The claim's length, renewed by each report. By default 30 minutes.")}),
      .handler =
          Command{.prepare = prepare, .answer = answer, .refusal_as_result = refusal_as_result},
  };
}

Outcome<std::optional<TaskReport>> report_in(const Arguments& args) {
  const auto whole = args.find<Json>("report");
  const auto result = args.find<Text>("result");
  const auto status = args.find<ReportedStatus>("reported_status");
  if (whole && result)
    return refuse(Refusal::invalid_argument, "give 'result' or 'report', and not both");
  if (status && !result)
    return refuse(Refusal::invalid_argument, "'reported_status' needs a 'result'");
  if (result)
    return std::optional{
        TaskReport{.status = status.value_or(ReportedStatus::achieved), .summary = *result}};
  if (!whole) return std::optional<TaskReport>{};
  auto report = meshledger::report_in(*whole);
  if (!report) return refuse(Refusal::invalid_argument, "'report' {}", report.refusal().message);
  return std::optional{std::move(*report)};
}

Decision decide_to_report(Call& call, const mesh::RuleContext& context) {
  const auto& args = call.arguments;
  const auto report = report_in(args);
  if (!report) return report.refusal();
  const auto error = args.find<Text>("error");
  const TaskReported word{.task = args.get<TaskId>("task_id"),
                          .agent = args.get<AgentId>("agent_id"),
                          .report = *report,
                          .failure = error ? std::optional{FailureKind::child_error} : std::nullopt,
                          .note = error ? error : args.find<Text>("progress")};
  const auto task = context.history.last(mesh::keys::task(word.task));
  if (const auto excess = task && task->key && word.report ? excess_of(*word.report) : std::nullopt)
    return refuse(Refusal::invalid_argument, "the report {}", *excess);
  return decide(context, mesh::ReportTask{word});
}

Tool report_task() {
  const auto words_on = [](std::string_view name, std::string_view description) {
    return optional(name, words(limits::payload_bytes), description);
  };
  return {
      .name = "report_task",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::team, Toolset::graph},
      .description =
          "Give progress, the result or an error for a task that you hold. Any "
          "report renews a claim.",
      .input = object({own_agent("agent_id", "The task's holder."), task_argument(),
                       words_on("progress", ""), words_on("result", "Completes the task."),
                       optional("reported_status", one_of<ReportedStatus>(),
                                "Goes with result. By default achieved."),
                       words_on("error", "Fails the task."),
                       optional("report", any_object(limits::payload_bytes),
                                "In place of result: {reported_status, summary, evidence}.")}),
      .handler = Command{.decide = decide_to_report, .answer = task_after},
  };
}

}  // namespace

std::vector<Tool> task_tools() { return {claim_task(), report_task()}; }

}  // namespace meshledger::mcp
