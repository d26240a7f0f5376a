#include "mesh/replay/redecide.hpp"

#include "mesh/runs/creation.hpp"
#include "mesh/runs/delegations.hpp"
#include "mesh/runs/retries.hpp"
#include "mesh/runs/rules.hpp"
#include "mesh/runs/scheduler/invariants.hpp"
#include "mesh/runs/scheduler/steps.hpp"

namespace meshledger::mesh {
namespace {

std::vector<TaskAdded> tasks_from(const Redecider& stored, std::size_t offset) {
  std::vector<TaskAdded> tasks;
  while (const auto* task = stored.at<TaskAdded>(offset++)) tasks.push_back(*task);
  return tasks;
}

bool is_by_scheduler(const RuleContext& context) { return context.caller.actor == Actor::system(); }

Decision redecide_step(const Redecider& stored, const TaskMoved& event) {
  if (is_queued(event.from) && event.permit) {
    const bool has_new_worker = stored.at<AgentSpawned>(1) != nullptr;
    return decide(
        stored.context,
        GrantPermit{.run = event.run,
                    .agent = stored.at_or_blank<AgentSpawned>(1).agent,
                    .attempt = stored.at_or_blank<AttemptQueued>(has_new_worker ? 2 : 1).attempt});
  }
  const auto compose = [&stored](TaskPhase /*to*/) {
    const auto sent = stored.at_or_blank<MessageSent>(1);
    return StepMessage{.id = sent.message,
                       .subject = stored.at_or_blank<CouncilOpened>(2).subject,
                       .payload = sent.payload};
  };
  return decide(stored.context, AdvanceTask{.task = event.task, .compose = compose});
}

std::vector<TaskId> tasks_retried_in(const Redecider& stored) {
  std::vector<TaskId> tasks;
  for (const auto* move = stored.at<TaskMoved>(0);
       move != nullptr && move->to == TaskPhase::waiting; move = stored.at<TaskMoved>(tasks.size()))
    tasks.push_back(move->task);
  return tasks;
}

Decision redecide_task_command(const Redecider& stored, const TaskMoved& event) {
  const auto& context = stored.context;
  if (event.to == TaskPhase::claimed) {
    return decide(context, ClaimTask{.task = event.task,
                                     .agent = event.agent.value_or(AgentId{}),
                                     .lease = event.lease.value_or(Duration{})});
  }
  if (event.to == TaskPhase::waiting)
    return decide(context, RetryTasks{.tasks = tasks_retried_in(stored), .host = event.host});
  if (event.to == TaskPhase::cancelled)
    return decide(context, SkipTask{.task = event.task, .reason = event.reason});
  return decide(context, StartTask{.task = event.task, .host = event.host});
}

}  // namespace

Decision Redecider::redecide_run_opening(const FleetCreated& event) const {
  return decide(context, OpenRun{.run = at_or_blank<RunOpened>(1),
                                 .repository = event.repository,
                                 .graph = at_or_blank<GraphOpened>(3),
                                 .tasks = tasks_from(*this, 4),
                                 .budget = event.budget});
}

Decision Redecider::operator()(const RunOpened& /*event*/) const { return out_of_place(); }

Decision Redecider::operator()(const RunMoved& event) const {
  if (is_by_scheduler(context)) return decide(context, AdvanceRun{event.run});
  return decide(context,
                CompleteRun{.run = event.run, .is_forced = event.status == RunStatus::completed});
}

Decision Redecider::operator()(const RunPatched& event) const {
  return decide(context, PatchRun{.run = event.run, .patch = event.patch});
}

Decision Redecider::operator()(const GraphOpened& event) const {
  return decide(context, NestGraph{.graph = event, .tasks = tasks_from(*this, 1)});
}

Decision Redecider::operator()(const GraphStopped& event) const {
  return is_by_scheduler(context) ? decide(context, AdvanceGraph{event.graph})
                                  : decide(context, CancelGraph{event.graph});
}

Decision Redecider::operator()(const GraphEnded& event) const {
  if (!is_by_scheduler(context)) return out_of_place();
  return decide(context, AdvanceGraph{event.graph});
}

Decision Redecider::operator()(const TaskAdded& event) const {
  return decide(context, AddTasks{.run = event.run, .tasks = tasks_from(*this, 0)});
}

Decision Redecider::operator()(const TaskMoved& event) const {
  if (auto breach = check_invariants(context.history, event)) return *std::move(breach);
  return is_by_scheduler(context) ? redecide_step(*this, event)
                                  : redecide_task_command(*this, event);
}

Decision Redecider::operator()(const TaskReported& event) const {
  return decide(context, ReportTask{event});
}

Decision Redecider::operator()(const DelegationMoved& event) const {
  return decide(context, MoveDelegation{event});
}

}  // namespace meshledger::mesh
