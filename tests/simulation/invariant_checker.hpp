#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "schema/events.hpp"

namespace meshledger::testing {

/// Follows the events of one run, and notes each that breaks the contract of task graphs. It shares
/// no code with the scheduler or the verifier.
class InvariantChecker {
 public:
  void take(const Event& event);
  /// What is wrong, given that the run should have ended by now.
  std::vector<std::string> verdict();

 private:
  struct Task {
    TaskAdded terms;
    TaskPhase phase = TaskPhase::waiting;
    /// Those before it was last retried.
    std::uint32_t earlier_attempts = 0;
    std::uint32_t failures = 0;
    bool is_ratified = false;
    std::optional<ReportedStatus> reported{};
    std::optional<AgentId> worker{};
    Position queued_at{};
    bool lacked_budget = false;
  };

  void expect(bool is_so, std::string_view rule);
  void see(const auto& /*event*/) {}
  void see(const RunOpened& event);
  void see(const RunMoved& event) { status_ = event.status; }
  void see(const GraphOpened& event) { open_graphs_[event.graph] = event; }
  void see(const GraphStopped& event) { stopped_.insert(event.graph); }
  void see(const GraphEnded& event);
  void see(const FleetCreated& event) { budgets_[event.fleet.str()] = event.budget; }
  void see(const BudgetSet& event) { budgets_[event.account.id] = event.budget; }
  void see(const UsageCharged& event);
  void see(const TaskAdded& event);
  void see(const TaskReported& event);
  void see(const TaskMoved& event);
  void see(const CouncilResolved& event);
  void see(const AttemptQueued& event);
  void see(const AttemptStarted& event) { started_workers_.insert(event.agent); }
  void see(const AttemptEnded& event);

  /// Its phase, but `failed` if it completed without the achievement that its run needs.
  TaskPhase effective_phase_of(const Task& task) const;
  bool is_held(const Task& task) const;
  bool is_spent(const Task& task);
  void reopen(const GraphId& id);
  void check_beginning(const Task& task);
  void check_grant(const Task& task);
  void check_ending(const Task& task, const TaskMoved& move);
  std::size_t count(const std::optional<GraphId>& graph, const std::set<TaskPhase>& phases) const;

  Position position_;
  Time now_;
  RunOpened run_;
  Duration time_allowed_{};
  RunStatus status_{};
  std::map<GraphId, GraphOpened> open_graphs_;
  std::map<GraphId, GraphOpened> ended_graphs_;
  std::set<GraphId> stopped_;
  std::map<TaskId, Task> tasks_;
  std::map<MessageId, TaskId> councils_;
  /// Queued or started, and not ended.
  std::set<AgentId> live_workers_;
  std::set<AgentId> started_workers_;
  /// The workers whose last attempt a budget stopped.
  std::set<AgentId> stopped_workers_;
  /// By the id of the run or the task.
  std::map<std::string, std::optional<Budget>> budgets_;
  std::map<std::string, std::uint64_t> spent_;
  /// By runtime.
  std::map<std::string, Time> holds_;
  std::vector<std::string> violations_;
};

}  // namespace meshledger::testing
