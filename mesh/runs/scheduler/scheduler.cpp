#include "mesh/runs/scheduler/scheduler.hpp"

#include <deque>
#include <set>
#include <stdexcept>

#include "mesh/attempts/holds.hpp"
#include "mesh/fleets/leads.hpp"
#include "mesh/landing/rules.hpp"
#include "mesh/runs/graph.hpp"
#include "mesh/runs/scheduler/briefs.hpp"
#include "mesh/runs/scheduler/invariants.hpp"
#include "mesh/runs/scheduler/permits.hpp"
#include "mesh/runs/scheduler/steps.hpp"

namespace meshledger::mesh {
namespace {

/// The tasks, runs and landings for which a step may have come due.
struct Worklist {
  std::deque<TaskId> tasks{};
  /// By the events that added them, so that a task whose many dependencies end together is read
  /// once.
  std::set<Position> dependents{};
  std::set<RunId> runs{};
  /// Those whose status has changed, of which a lead may have to be told.
  std::set<FleetId> fleets{};
  std::set<LandingId> landings{};

  bool is_empty() const {
    return tasks.empty() && dependents.empty() && runs.empty() && fleets.empty() &&
           landings.empty();
  }
};

/// What each kind of event calls attention to.
struct WorklistBuilder {
  const eventlog::Snapshot& log;
  Worklist& worklist;
  Present present{log};

  void operator()(const auto& /*event*/) const {}

  void operator()(const TaskAdded& event) const {
    worklist.tasks.push_back(event.task);
    worklist.runs.insert(event.run);
  }

  void operator()(const TaskMoved& event) const {
    worklist.tasks.push_back(event.task);
    worklist.runs.insert(event.run);
    if (event.to == TaskPhase::waiting)
      (*this)(GraphOpened{present.known(keys::graph(event.graph))});
    if (!has_ended(event.to)) return;
    for (const auto position : log.positions(keys::dependents(event.task)))
      worklist.dependents.insert(position);
  }

  void operator()(const TaskReported& event) const { worklist.tasks.push_back(event.task); }

  void operator()(const GraphOpened& event) const {
    if (event.parent) worklist.tasks.push_back(*event.parent);
  }

  void operator()(const GraphStopped& event) const {
    notice_all(keys::tasks(event.graph));
    worklist.runs.insert(present.known(keys::graph(event.graph)).run);
  }

  void operator()(const GraphEnded& event) const {
    const auto graph = present.known(keys::graph(event.graph));
    if (graph.parent) worklist.tasks.push_back(*graph.parent);
    worklist.runs.insert(graph.run);
  }

  void operator()(const FleetStatusChanged& event) const {
    worklist.fleets.insert(event.fleet);
    notice_landings(event.fleet);
  }
  void operator()(const AttemptStarted& event) const { notice_all(keys::task_move(event.agent)); }
  void operator()(const StopRequested& event) const { notice_all(keys::task_move(event.agent)); }
  void operator()(const AttemptEnded& event) const {
    notice_all(keys::task_move(event.agent));
    notice_landings(event.agent);
  }
  void operator()(const CouncilResolved& event) const {
    notice_all(keys::task_move(event.council));
    notice_landings(event.council);
  }
  void operator()(const AgentLeft& event) const { notice_all(keys::held_tasks(event.agent)); }
  void operator()(const BallotCast& event) const { notice_landings(event.council); }
  void operator()(const RevisionRequested& event) const { notice_landings(event.agent); }
  void operator()(const WorkDiscarded& event) const {
    if (event.agent) notice_landings(*event.agent);
  }
  void operator()(const LandingMoved& event) const { worklist.landings.insert(event.landing); }

  void notice_landings(const auto& awaited) const {
    for (const auto& wait : present.all(keys::landing_waits(awaited.str())))
      worklist.landings.insert(wait.landing);
  }

  void notice_all(const auto& key) const {
    for (const auto& fact : present.all(key)) worklist.tasks.push_back(fact.task);
  }
};

class Scheduler {
 public:
  Scheduler(eventlog::Batch& batch, Worklist worklist)
      : batch_{batch}, worklist_{std::move(worklist)} {}

  /// Permits are given out only when no other step is due, so that they go in the right order.
  void settle() {
    auto& [tasks, dependents, runs, fleets, landings] = worklist_;
    while (!worklist_.is_empty()) {
      if (!tasks.empty()) {
        const auto task = history().known(keys::task(tasks.front()));
        tasks.pop_front();
        advance(task);
      } else if (!dependents.empty()) {
        const auto position = dependents.extract(dependents.begin()).value();
        advance(std::get<TaskAdded>(batch_.event(position, Reading::typed_fields).body));
      } else if (!runs.empty()) {
        advance(RunId{runs.extract(runs.begin()).value()});
      } else if (!landings.empty()) {
        take(ResumeLanding{landings.extract(landings.begin()).value()});
      } else {
        const auto fleet = fleets.extract(fleets.begin()).value();
        if (const auto notice = notice_of_end(history(), fleet)) take(*notice);
      }
    }
  }

 private:
  History history() const { return History{batch_}; }

  /// Returns whether any step was due. A graph that must stop does so before its task is decided.
  bool advance(const TaskAdded& terms) {
    const auto& task = terms.task;
    const auto compose = [&](TaskPhase to) { return step_message_for(history(), task, to); };
    const auto nested = open_graph_of(history(), task);
    const auto before = batch_.end();
    take(AdvanceGraph{terms.graph});
    if (nested) take(AdvanceGraph{*nested});
    take(AdvanceTask{.task = task, .compose = compose});
    return batch_.end() != before;
  }

  /// Takes one step, which brings the run up again.
  void advance(const RunId& run) {
    if (take(AdvanceGraph{Run::known(history(), run).graph})) return;
    if (const auto next = next_in_line(history(), run)) {
      if (advance(history().known(keys::task(*next)))) {
        worklist_.runs.insert(run);
        return;
      }
      if (take(GrantPermit{.run = run, .agent = AgentId::fresh(), .attempt = AttemptId::fresh()}))
        return;
    }
    take(AdvanceRun{run});
  }

  /// Returns whether the command decided anything.
  bool take(const auto& command) {
    const RuleContext context{
        .history = history(), .caller = {.actor = Actor::system()}, .now = batch_.now()};
    auto decision = decide(context, command);
    if (!decision) give_up(decision.refusal());
    if (decision->empty()) return false;
    if (const auto* move = std::get_if<TaskMoved>(&decision->front())) {
      if (const auto breach = check_invariants(context.history, *move)) give_up(*breach);
    }
    for (const auto& event : batch_.append(Actor::system(), std::move(*decision)))
      std::visit(WorklistBuilder{.log = batch_, .worklist = worklist_}, event.body);
    return true;
  }

  [[noreturn]] static void give_up(const Refusal& refusal) {
    throw DamagedLedger{
        fmt::format("a run cannot go on: {}; run `meshledger verify`", refusal.message)};
  }

  eventlog::Batch& batch_;
  Worklist worklist_;
};

template <class... Wanted>
bool is_any_of(const Body& body) {
  return (std::holds_alternative<Wanted>(body) || ...);
}

Worklist overdue_in(const Present& present, Time now) {
  Worklist overdue;
  const auto add_runs_of = [&](const auto& deadlines) {
    for (const auto& each : present.all(deadlines)) {
      if (now >= each.deadline && stop_due(present, Run::known(present, each.run).graph, now))
        overdue.runs.insert(each.run);
    }
  };
  add_runs_of(keys::runs_with_deadlines());
  add_runs_of(keys::runs_with_renewed_deadlines());
  for (const auto& move : present.all(keys::timed_tasks())) {
    if (Task::known(present, move.task).is_overdue(present, now))
      overdue.tasks.push_back(move.task);
  }
  for (const auto& move : present.all(keys::tasks_waiting_for_providers())) {
    if (!hold_on(present, Task::known(present, move.task), now)) overdue.tasks.push_back(move.task);
  }
  return overdue;
}

}  // namespace

void append_scheduler_steps(eventlog::Batch& batch, std::span<const Event> causes) {
  Worklist worklist;
  for (const auto& event : causes)
    std::visit(WorklistBuilder{.log = batch, .worklist = worklist}, event.body);
  if (!worklist.is_empty()) Scheduler{batch, std::move(worklist)}.settle();
}

bool is_step(const Event& event) {
  if (const auto* move = std::get_if<LandingMoved>(&event.body))
    return move->stage == LandingStage::queued;
  return event.actor == Actor::system() &&
         is_any_of<TaskMoved, GraphStopped, GraphEnded, RunMoved, StopRequested, MessageSent>(
             event.body);
}

bool is_behind_clock(const Present& present, Time now) {
  return !overdue_in(present, now).is_empty();
}

void catch_up_with_clock(eventlog::Batch& batch) {
  Scheduler{batch, overdue_in(Present{batch}, batch.now())}.settle();
}

}  // namespace meshledger::mesh
