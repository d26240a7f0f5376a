#include "tests/simulation/invariant_checker.hpp"

#include <algorithm>
#include <array>

namespace meshledger::testing {
namespace {

using enum TaskPhase;

std::set<TaskPhase> endings() { return {completed, failed, timed_out, skipped, cancelled}; }

}  // namespace

void InvariantChecker::take(const Event& event) {
  position_ = event.position;
  now_ = event.time;
  std::visit([this](const auto& body) { this->see(body); }, event.body);
}

std::vector<std::string> InvariantChecker::verdict() {
  expect(count({}, endings()) == tasks_.size(), "every task ends");
  expect(live_workers_.empty(), "no worker is left");
  expect(!run_.goal || open_graphs_.empty(), "no graph is left open");
  expect(!std::set{RunStatus::open, RunStatus::running, RunStatus::waiting}.contains(status_),
         "the run ends");
  return violations_;
}

void InvariantChecker::expect(bool is_so, std::string_view rule) {
  if (!is_so) violations_.push_back(fmt::format("event {} breaks: {}", position_.index, rule));
}

std::size_t InvariantChecker::count(const std::optional<GraphId>& graph,
                                    const std::set<TaskPhase>& phases) const {
  return static_cast<std::size_t>(std::ranges::count_if(tasks_, [&](const auto& entry) {
    return (!graph || entry.second.terms.graph == graph) &&
           phases.contains(effective_phase_of(entry.second));
  }));
}

TaskPhase InvariantChecker::effective_phase_of(const Task& task) const {
  const bool falls_short = run_.needs_achievement && task.reported != ReportedStatus::achieved;
  return task.phase == completed && falls_short ? failed : task.phase;
}

bool InvariantChecker::is_held(const Task& task) const {
  const auto hold = task.terms.worker ? holds_.find(task.terms.worker->runtime) : holds_.end();
  return hold != holds_.end() && now_ < hold->second;
}

bool InvariantChecker::is_spent(const Task& task) {
  return std::ranges::any_of(std::array{task.terms.run.str(), task.terms.task.str()},
                             [this](const auto& id) {
                               const auto limit = budgets_[id].value_or(Budget{}).cost;
                               return limit && spent_[id] >= *limit;
                             });
}

void InvariantChecker::see(const UsageCharged& event) {
  for (const auto& balance : event.balances) spent_[balance.account.id] = balance.cost;
}

void InvariantChecker::see(const TaskAdded& event) {
  tasks_[event.task] = {.terms = event};
  budgets_[event.task.str()] = event.budget;
}

void InvariantChecker::see(const AttemptQueued& event) {
  live_workers_.insert(event.agent);
  started_workers_.erase(event.agent);
  expect(event.number == 1 || stopped_workers_.contains(event.agent),
         "only a worker that a budget stopped goes on");
  stopped_workers_.erase(event.agent);
}

void InvariantChecker::see(const TaskReported& event) {
  if (event.report) tasks_[event.task].reported = event.report->status;
}

void InvariantChecker::see(const AttemptEnded& event) {
  live_workers_.erase(event.agent);
  if (event.stopped_reason == StoppedReason::budget_exhausted) stopped_workers_.insert(event.agent);
  if (const auto& limit = event.usage_limit) holds_[limit->runtime] = limit->until;
}

void InvariantChecker::see(const GraphEnded& event) {
  const auto& graph = open_graphs_.at(event.graph);
  for (const auto& [id, task] : tasks_)
    expect(task.terms.graph != event.graph || endings().contains(task.phase), "tasks end first");
  const bool has_failed =
      graph.mode == FailureMode::fail_fast && count(event.graph, {failed, timed_out}) > 0;
  const bool has_quorum = graph.quorum && count(event.graph, {completed}) >= *graph.quorum;
  expect(has_failed == (event.reason == GraphEnding::failed_fast), "fail_fast stops at a failure");
  expect(has_quorum == (event.reason == GraphEnding::quorum_reached), "quorum stops at its count");
  expect(!graph.quorum || count(event.graph, {completed}) <= *graph.quorum, "none completes late");
  ended_graphs_.insert(open_graphs_.extract(event.graph));
}

void InvariantChecker::reopen(const GraphId& id) {
  auto graph = ended_graphs_.extract(id);
  if (!graph) return;
  const auto parent = graph.mapped().parent;
  expect(run_.goal && (!parent || tasks_.at(*parent).phase == running),
         "only a goal's graph is opened again, and a nested one by its parent");
  open_graphs_.insert(std::move(graph));
  stopped_.erase(id);
  if (run_.deadline && !parent) run_.deadline = now_ + time_allowed_;
}

void InvariantChecker::see(const RunOpened& event) {
  run_ = event;
  time_allowed_ = event.deadline.value_or(now_) - now_;
}

void InvariantChecker::see(const CouncilResolved& event) {
  tasks_.at(councils_.at(event.council)).is_ratified = event.status == CouncilStatus::ratified;
}

void InvariantChecker::see(const TaskMoved& event) {
  auto& task = tasks_.at(event.task);
  const bool is_taken_back = run_.goal
                                 ? event.to == waiting && effective_phase_of(task) != completed
                                 : effective_phase_of(task) == failed || event.from == timed_out;
  expect(event.from == task.phase, "a move begins where the last ended");
  expect(!endings().contains(event.from) || is_taken_back, "a task has one result");
  if (event.to == approving) councils_[event.message.value_or(MessageId{})] = event.task;
  if (event.to == waiting) {
    task = {.terms = task.terms,
            .phase = task.phase,
            .earlier_attempts = event.attempts,
            .is_ratified = task.is_ratified && task.lacked_budget};
    reopen(event.graph);
  }
  if (event.to == starting || event.to == claimed) {
    check_beginning(task);
    task.reported.reset();
    task.worker = event.agent;
  }
  if (event.to == starting || (event.from == ready_to_resume && event.to == running))
    check_grant(task);
  if (endings().contains(event.to)) check_ending(task, event);
  expect(event.to != starting || !is_held(task), "no worker is made for a runtime that is held");
  if (event.from == waiting_provider && event.to == cancelled && task.terms.worker)
    holds_.erase(task.terms.worker->runtime);
  if (event.failure && !is_taken_back && event.to != waiting_provider) ++task.failures;
  expect(event.to != starting || !is_spent(task), "no worker is made on a spent budget");
  task.lacked_budget = event.failure == FailureKind::budget_exhausted;
  task.phase = event.to;
  task.queued_at = position_;
  expect(count({}, {starting, running}) <= run_.permits, "permits are within bounds");
}

void InvariantChecker::check_beginning(const Task& task) {
  const auto policy = task.terms.dependency_failure;
  for (const auto& id : task.terms.dependencies) {
    const auto phase = effective_phase_of(tasks_.at(id));
    expect(phase == completed || (policy == DependencyFailure::hold && phase == cancelled) ||
               (policy == DependencyFailure::partial && endings().contains(phase)),
           "no task begins before its dependencies");
  }
  expect(!task.terms.approval || task.is_ratified, "no task begins unapproved");
  expect(!stopped_.contains(task.terms.graph), "no task begins in a stopped graph");
  expect(!run_.deadline || now_ < *run_.deadline, "no task begins after the deadline");
  expect(task.failures < task.terms.max_attempts, "attempts are within bounds");
  expect(!task.worker || !live_workers_.contains(*task.worker), "a task has one worker at a time");
}

void InvariantChecker::check_grant(const Task& task) {
  for (const auto& [id, other] : tasks_) {
    expect(other.phase != task.phase || other.queued_at >= task.queued_at, "queues are FIFO");
    expect(task.phase != ready || other.phase != ready_to_resume, "parents resume first");
  }
}

void InvariantChecker::check_ending(const Task& task, const TaskMoved& move) {
  // An orchestration's task can be skipped while its worker is in the queue.
  const auto worker = task.worker.value_or(AgentId{});
  expect(!live_workers_.contains(worker) || (!run_.goal && !started_workers_.contains(worker)),
         "a task outlasts its worker");
  for (const auto& [id, graph] : open_graphs_)
    expect(graph.parent != move.task, "no task ends with a nested graph open");
  expect(move.to != completed || task.reported, "a completed task has a report");
  expect(move.failure != FailureKind::usage_limit, "a usage limit fails no task");
  expect(move.to == cancelled || !stopped_.contains(move.graph), "a stop overrides an outcome");
  if (move.failure != FailureKind::dependency_failed) return;
  const auto has_completed = [&](const TaskId& id) {
    return effective_phase_of(tasks_.at(id)) == completed;
  };
  expect(!std::ranges::all_of(task.terms.dependencies, has_completed), "a dependency is missing");
  expect(move.attempts == task.earlier_attempts, "a task without its dependencies is not tried");
  expect(move.to == (task.terms.dependency_failure == DependencyFailure::skip ? skipped : failed),
         "dependency_failure is obeyed");
}

}  // namespace meshledger::testing
