#include "workers/budgets/resume.hpp"

#include <fmt/ranges.h>

#include "cli/daily/budget_options.hpp"
#include "cli/output/console.hpp"
#include "cli/output/style.hpp"
#include "cli/subject.hpp"
#include "mesh/messages/people.hpp"
#include "mesh/runs/scheduler/briefs.hpp"
#include "workers/budgets/daily.hpp"

namespace meshledger::cli {
namespace {

workers::ResumeOrder order_for(const Subject& subject, const Budget& limits) {
  if (subject.kind == NameKind::task) return {.work = TaskId{subject.id}, .limits = limits};
  if (subject.kind == NameKind::agent) return {.work = AgentId{subject.id}, .limits = limits};
  return {.work = FleetId{subject.id}, .limits = limits};
}

std::string account_of(const mesh::History& history, const workers::Resumed& resumed,
                       const Style& style) {
  std::vector<std::string> names;
  names.reserve(resumed.tasks.size() + resumed.workers.size());
  for (const auto& task : resumed.tasks)
    names.push_back(mesh::title_of(mesh::Task::known(history, task, Reading::with_text)));
  for (const auto& worker : resumed.workers)
    names.push_back(mesh::name_or_role_of(history, worker));

  auto text = style.wrapped(names.empty() ? "No worker had been stopped."
                                          : fmt::format("Going on: {}.", fmt::join(names, ", ")));
  if (resumed.landings > 0) text += style.wrapped({"The landing is queued again."});
  for (const auto& standing : resumed.standings)
    text += style.wrapped(mesh::describe(standing) + '.');
  for (const auto& standing : resumed.still_spent)
    text += style.wrapped(mesh::describe_exhaustion(standing) + '.');
  return text + "To see how it does:\n" + style.command("status", "  ");
}

int run_resume(const CliArguments& args) {
  const auto limits = budget_in(args);
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  workspace.join_as_named();
  const auto order = order_for(work_named(workspace, args.find("WHAT").value_or("")), limits);
  auto& log = workspace.log();
  workers::copy_daily_budget(log, std::filesystem::current_path(), args.settings.environment);
  const auto resumed = workers::resume(log, workspace.caller(), order, workspace.worker_settings());
  if (!resumed) throw CommandRefused{resumed.refusal().message};
  workspace.dispatcher().advance();
  if (args.has("--json")) {
    print_json(object_of({{"ok", true},
                          {"agent_ids", resumed->workers},
                          {"task_ids", resumed->tasks},
                          {"landings", resumed->landings}}));
  } else {
    print(account_of(mesh::History{log.read()}, *resumed, {args.settings.environment, log.now()}));
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::resume() {
  std::vector parameters{work_parameter()};
  std::ranges::move(budget_parameters(), std::back_inserter(parameters));
  parameters.push_back(json_flag());
  return {.name = "resume",
          .summary = "Raise a budget, and go on with the work that it stopped",
          .details =
              "The new budget is the whole, with what is spent already. Workers go on in their "
              "worktrees and their hosts' sessions, in the background and with this shell's "
              "environment. No finished task is repeated. Only a person can raise a budget.",
          .examples = {"meshledger resume 1a2b3c4d --budget 10"},
          .parameters = std::move(parameters),
          .run = run_resume};
}

}  // namespace meshledger::cli
