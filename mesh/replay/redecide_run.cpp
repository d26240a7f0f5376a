#include "mesh/replay/redecide_run.hpp"

#include "mesh/runs/delegations.hpp"
#include "mesh/runs/rules.hpp"
#include "mesh/runs/scheduler/invariants.hpp"
#include "mesh/runs/scheduler/steps.hpp"
#include "mesh/runs/validation.hpp"

namespace meshledger::mesh {
namespace {

struct RunRedecider {
  using Verdict = std::optional<Decision>;

  const RuleContext& context;
  std::span<const Event> events;

  /// A blank one if the event there is of another kind, so that the rules decide otherwise.
  template <class Kind>
  Kind at(std::size_t offset) const {
    return is_at<Kind>(offset) ? std::get<Kind>(events[offset].body) : Kind{};
  }

  template <class Kind>
  bool is_at(std::size_t offset) const {
    return offset < events.size() && std::holds_alternative<Kind>(events[offset].body);
  }

  std::vector<TaskAdded> tasks_from(std::size_t offset) const {
    std::vector<TaskAdded> tasks;
    for (; is_at<TaskAdded>(offset); ++offset) tasks.push_back(at<TaskAdded>(offset));
    return tasks;
  }

  bool is_step() const { return context.caller.actor == Actor::system(); }

  Verdict operator()(const auto& /*event*/) const { return std::nullopt; }

  Verdict operator()(const FleetCreated& event) const {
    if (!is_at<RunOpened>(1)) return std::nullopt;
    return decide(context, OpenRun{.run = at<RunOpened>(1),
                                   .repository = event.repository,
                                   .graph = at<GraphOpened>(3),
                                   .tasks = tasks_from(4)});
  }

  Verdict operator()(const GraphOpened& event) const {
    return decide(context, NestGraph{.graph = event, .tasks = tasks_from(1)});
  }

  Verdict operator()(const TaskAdded& event) const {
    return decide(context, AddTasks{.run = event.run, .tasks = tasks_from(0)});
  }

  Verdict operator()(const TaskMoved& event) const {
    if (auto breach = check_invariants(context.history, event)) return *std::move(breach);
    return is_step() ? step_behind(event) : command_behind(event);
  }

  Decision step_behind(const TaskMoved& event) const {
    if (is_queued(event.from) && event.permit) {
      return decide(context, GrantPermit{.run = event.run,
                                         .agent = at<AgentSpawned>(1).agent,
                                         .attempt = at<AttemptQueued>(2).attempt});
    }
    const auto compose = [this](TaskPhase /*to*/) {
      const auto sent = at<MessageSent>(1);
      return StepMessage{
          .id = sent.message, .subject = at<CouncilOpened>(2).subject, .payload = sent.payload};
    };
    return decide(context, AdvanceTask{.task = event.task, .compose = compose});
  }

  Decision command_behind(const TaskMoved& event) const {
    if (event.to == TaskPhase::claimed) {
      return decide(context, ClaimTask{.task = event.task,
                                       .agent = event.agent.value_or(AgentId{}),
                                       .lease = event.lease.value_or(Duration{})});
    }
    if (event.to == TaskPhase::waiting)
      return decide(context, RetryTask{.task = event.task, .host = event.host});
    if (event.to == TaskPhase::cancelled)
      return decide(context, SkipTask{.task = event.task, .reason = event.reason});
    return decide(context, StartTask{.task = event.task, .host = event.host});
  }

  Verdict operator()(const TaskReported& event) const { return decide(context, ReportTask{event}); }

  Verdict operator()(const DelegationMoved& event) const {
    return decide(context, MoveDelegation{event});
  }

  Verdict operator()(const GraphStopped& event) const {
    return is_step() ? decide(context, AdvanceGraph{event.graph})
                     : decide(context, CancelGraph{event.graph});
  }

  Verdict operator()(const GraphEnded& event) const {
    if (!is_step()) return std::nullopt;
    return decide(context, AdvanceGraph{event.graph});
  }

  Verdict operator()(const RunMoved& event) const {
    if (is_step()) return decide(context, AdvanceRun{event.run});
    return decide(context,
                  CompleteRun{.run = event.run, .is_forced = event.status == RunStatus::completed});
  }

  Verdict operator()(const RunPatched& event) const {
    return decide(context, PatchRun{.run = event.run, .patch = event.patch});
  }
};

}  // namespace

std::optional<Decision> redecide_run(const RuleContext& context, std::span<const Event> events) {
  return std::visit(RunRedecider{.context = context, .events = events}, events.front().body);
}

}  // namespace meshledger::mesh
