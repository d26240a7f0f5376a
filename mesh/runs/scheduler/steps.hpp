#pragma once

#include <functional>

#include "mesh/core/identity.hpp"
#include "mesh/councils/rules.hpp"
#include "mesh/runs/task.hpp"

/// The scheduler's rules. Each decides the one step that the log and the clock make due for its
/// subject, or nothing, so asking again after a crash repeats nothing.
namespace meshledger::mesh {

/// A message that a step sends: a council's proposal, or the task itself to its assignee.
struct StepMessage {
  MessageId id;
  /// Of a proposal.
  Text subject{};
  Text payload{};
};

struct AdvanceTask {
  TaskId task;
  /// Is asked only for a move to `approving` or `waiting_result`, and told which.
  std::function<StepMessage(TaskPhase)> compose;
};

struct GrantPermit {
  RunId run;
  /// For the worker, if one is started.
  AgentId agent;
  AttemptId attempt;
};

struct AdvanceGraph {
  GraphId graph;
};

struct AdvanceRun {
  RunId run;
};

/// Any move of a task that takes no permit. In a graph that has stopped, a task that has a worker
/// ends only after it, and whatever that reports comes too late.
Decision decide(const RuleContext& context, const AdvanceTask& command);

/// Gives a free permit to the task that is next in line, which starts a worker or resumes. A task
/// whose worker a budget stopped gets that worker again.
Decision decide(const RuleContext& context, const GrantPermit& command);

/// Stops a graph when its mode, its deadline or its parent says so, and ends it with its last task.
/// An orchestration's graph ends only once it has been stopped.
Decision decide(const RuleContext& context, const AdvanceGraph& command);

/// Records the status that a run's tasks give it.
Decision decide(const RuleContext& context, const AdvanceRun& command);

/// The council that a task with these terms waits for.
OpenCouncil council_for(const TaskAdded& task, const ApprovalTerms& terms,
                        const StepMessage& proposal);

/// What a task's worker is spawned as.
AgentSpawned worker_for(const TaskAdded& task, const WorkerOrder& order, const AgentId& id);

}  // namespace meshledger::mesh
