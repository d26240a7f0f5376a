#include <set>

#include "inspect/views/json_views.hpp"
#include "mcp/status/fleet_status.hpp"
#include "mcp/tools/budget_argument.hpp"
#include "mcp/tools/fleets/collection.hpp"
#include "mcp/tools/page.hpp"
#include "mesh/attempts/schedule.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/fleets/rules.hpp"
#include "mesh/runs/rules.hpp"
#include "mesh/runs/task.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

constexpr std::string_view fleet_source = "A fleet's id or name.";

Tool fleet_status() {
  const auto answer = [](Call& call) {
    const auto& services = call.services;
    const bool is_summary = call.arguments.find<std::string>("verbosity") == "summary";
    services.dispatcher.advance();
    const auto fleet = call.arguments.get<FleetId>("fleet_id");
    return with_budget(
        services.log, Account::of(fleet),
        inspect::json_of(observe_fleet(services.store, services.log, fleet),
                         is_summary ? inspect::Verbosity::summary : inspect::Verbosity::full));
  };
  return {
      .name = "fleet_status",
      .toolsets = {Toolset::worker, Toolset::fleets},
      .description =
          "Show a fleet and each of its agents. A pending agent is queued, and a running one whose "
          "last_output_at is long past may be stuck. An unknown fleet has no agents.",
      .input = object({own_fleet("fleet_id", fleet_source),
                       optional("verbosity", one_of({"full", "summary"}),
                                "summary leaves out prompts, outputs and errors.")}),
      .handler = Query{answer},
  };
}

Tool list_fleets() {
  const auto answer = [](Call& call) -> Result {
    const auto after = cursor_in(call);
    if (!after) return after.refusal();
    call.services.dispatcher.advance();
    auto page = Page::whole_unless(call.arguments.find<std::int64_t>("limit"));
    for (const auto& summary :
         call.services.store.ask(projections::fleet_summaries, call.scope,
                                 projections::Span{.after = *after, .most = page.fetch_count()}))
      page.add(inspect::json_of(summary), {summary.fleet.position});
    return page.closing(object_of({{"fleets", page.items()}}));
  };
  return {
      .name = "list_fleets",
      .toolsets = {Toolset::fleets},
      .description =
          "List this repository's fleets, oldest first, with their status and counts of their "
          "agents.",
      .input = object({limit_argument("By default, all."), cursor_argument()}),
      .handler = Query{answer},
      .reach = Reach::listed,
  };
}

Tool set_fleet_timeout() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    return mesh::decide(context,
                        mesh::SetTimeout{{.fleet = call.arguments.get<FleetId>("fleet_id"),
                                          .timeout = call.arguments.get<Duration>("timeout_ms")}});
  };
  const auto answer = [](const Call& call, const mesh::Accepted& /*accepted*/) {
    return object_of(
        {{"ok", true}, {"timeout_ms", call.arguments.get<std::int64_t>("timeout_ms")}});
  };
  return {
      .name = "set_fleet_timeout",
      .toolsets = {Toolset::fleets},
      .description =
          "Set a time limit for each of a fleet's agents, including those already running. An "
          "agent that exceeds it fails.",
      .input = object({required("fleet_id", fleet_reference(), fleet_source),
                       required("timeout_ms", integer(1, limits::longest_timeout.count()),
                                "Counted from each agent's start, across its retries.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_idempotent = true,
  };
}

Result await_results(Call& call) {
  const auto& args = call.arguments;
  const auto after = cursor_in(call);
  if (!after) return after.refusal();
  const Collection wanted{.fleet = args.get<FleetId>("fleet_id"),
                          .agent = args.find<AgentId>("agent_id"),
                          .offset = args.find<std::uint32_t>("offset").value_or(0),
                          .after = *after,
                          .limit = args.find<std::int64_t>("limit"),
                          .is_whole = args.find<std::string>("verbosity") == "full"};
  if (wanted.offset > 0 && (!wanted.agent || wanted.is_whole))
    return refuse(Refusal::invalid_argument, "'offset' needs 'agent_id', and no 'verbosity'");
  // A worker that waited for itself would always wait the whole time.
  const auto until = [wanted, self = call.caller.worker()](const mesh::History& history) {
    return Wait::over_if(
        !history.last_that(mesh::keys::members(wanted.fleet), [&](const AgentSpawned& member) {
          return member.agent != self && member.agent == wanted.agent.value_or(member.agent) &&
                 mesh::is_live(mesh::status_of(history, member.agent));
        }));
  };
  call.services.dispatcher.advance();
  return Wait{.until = until,
              .longest = args.find<Duration>("wait_ms").value_or(Duration{}),
              .activity = fmt::format("Waiting for fleet {}", wanted.fleet),
              .answer = std::bind_front(collect, std::cref(call.services.log), wanted)};
}

Tool collect_results() {
  return {
      .name = "collect_results",
      .toolsets = {Toolset::core, Toolset::fleets},
      .description =
          "Return each agent's output, cut to fit 24 KB. Give wait_ms, and call again while "
          "still_running is above 0.",
      .input = object(
          {own_fleet("fleet_id", fleet_source),
           optional("wait_ms", integer(0, limits::longest_wait.count()),
                    "How long to wait for all to end."),
           limit_argument(""), cursor_argument(),
           optional("agent_id", agent_reference(), "Only this agent's, in pages."),
           optional("offset", integer(0, UINT32_MAX), "next_offset from the previous reply."),
           optional("verbosity", one_of({"full"}), "full truncates nothing.")}),
      .handler = Query{await_results},
      .may_wait = true,
  };
}

/// Nothing for a task that has no worker to stop.
std::optional<mesh::Cancel> cancellation_in(const Call& call, const mesh::History& history) {
  mesh::Cancel command{.fleet = call.arguments.get<FleetId>("fleet_id"),
                       .agent = call.arguments.find<AgentId>("agent_id")};
  const auto id = call.arguments.find<TaskId>("task_id");
  if (!id) return command;
  const auto task = mesh::Task::load(history, *id);
  if (!task || !mesh::has_worker(task->phase())) return std::nullopt;
  command.agent = task->state.agent;
  return command;
}

Decision decide_to_cancel(Call& call, const mesh::CommandContext& context) {
  if (const auto command = cancellation_in(call, context.history))
    return call.dispatching(mesh::decide(context, *command));
  const auto task = mesh::Task::load(context.history, call.arguments.get<TaskId>("task_id"));
  if (!task) return task.refusal();
  if (task->terms.run != call.arguments.get<FleetId>("fleet_id"))
    return refuse(Refusal::unknown_task, "task {} is of run {}", task->label(), task->terms.run);
  if (mesh::has_ended(task->phase())) return nothing();
  return call.dispatching(mesh::decide(
      context, mesh::SkipTask{.task = task->id(), .reason = Text::salted("it was cancelled")}));
}

/// A run's workers are asked to stop by the steps that follow.
std::set<AgentId> agents_stopped_by(const mesh::Accepted& accepted) {
  std::set<AgentId> agents;
  if (accepted.events.empty()) return agents;
  const auto& history = accepted.after.history;
  for (auto event = history.event_at(accepted.events.front().position); event;
       event = history.event_at(event->position.next())) {
    if (const auto* request = std::get_if<StopRequested>(&event->body))
      agents.insert(request->agent);
  }
  return agents;
}

Tool cancel_fleet() {
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) -> Result {
    const auto& history = accepted.after.history;
    const auto fleet = call.arguments.get<FleetId>("fleet_id");
    const auto command = cancellation_in(call, history);
    const auto cancelled = agents_stopped_by(accepted);
    const auto reach = command ? mesh::agents_to_cancel(history, *command) : std::vector<AgentId>{};
    const auto left_in = [reach](const mesh::Present& present) {
      return mesh::live_attempts_of(present, reach).size();
    };
    return Wait{
        .until = [left_in](
                     const mesh::Present& present) { return Wait::over_if(left_in(present) == 0); },
        .longest = limits::stop_timeout,
        .activity = fmt::format("Stopping agents of fleet {}", fleet),
        .answer =
            [&log = call.services.log, fleet, cancelled, left_in] {
              return object_of({{"ok", true},
                                {"fleet_id", fleet},
                                {"cancelled", std::vector(cancelled.begin(), cancelled.end())},
                                {"still_running", left_in(mesh::Present{log.read()})}});
            }};
  };
  return {
      .name = "cancel_fleet",
      .toolsets = {Toolset::core, Toolset::fleets},
      .description = "Stop a fleet's or run's workers, and any that they started.",
      .input = object({required("fleet_id", fleet_reference(), fleet_source),
                       optional("agent_id", agent_reference(), "Only this worker."),
                       optional("task_id", task_reference(), "Only this task.")}),
      .handler = Command{.decide = decide_to_cancel, .answer = answer},
      .is_idempotent = true,
      .is_destructive = true,
      .may_wait = true,
  };
}

}  // namespace

std::vector<Tool> fleet_tools() {
  return {fleet_status(), list_fleets(), set_fleet_timeout(), collect_results(), cancel_fleet()};
}

}  // namespace meshledger::mcp
