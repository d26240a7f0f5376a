#pragma once

#include <optional>
#include <vector>

#include "mesh/core/identity.hpp"
#include "mesh/runs/graph.hpp"

/// How runs, graphs and tasks come into the log. Each of these is taken whole or not at all.
namespace meshledger::mesh {

struct OpenRun {
  RunOpened run;
  std::optional<Repository> repository{};
  GraphOpened graph;
  std::vector<TaskAdded> tasks{};
  std::optional<Budget> budget{};
};

struct NestGraph {
  GraphOpened graph;
  std::vector<TaskAdded> tasks;
};

struct AddTasks {
  RunId run;
  std::vector<TaskAdded> tasks;
};

/// A goal comes with all its tasks, and an orchestration with any number.
Decision decide(const RuleContext& context, const OpenRun& command);

/// A running task's worker may nest one graph at a time, out of its run's budgets.
Decision decide(const RuleContext& context, const NestGraph& command);

/// An orchestration grows until it is cancelled, by tasks that depend on those that it has.
Decision decide(const RuleContext& context, const AddTasks& command);

/// For `Refusal::item`.
std::string item_of(const TaskAdded& task);
/// The refusal, saying which task of a goal it is about.
Refusal about(const TaskAdded& task, Refusal refusal);

/// The goal's task that the caller is the worker of. What such a caller asks for is nested.
std::optional<Task> enclosing_task(const RuleContext& context);

/// A worker has a say in the runs that it opened, and with `as_member` in the one that it works in.
/// Any other caller has a say in all.
std::optional<Refusal> check_run_access(const Caller& caller, const Run& run,
                                        bool as_member = false);

/// Why an orchestration's tools cannot change this run.
std::optional<Refusal> check_run_change(const RuleContext& context, const Run& run,
                                        bool as_member = false);
/// The run, if there is one and they can.
Outcome<Run> run_to_change(const RuleContext& context, const RunId& id, bool as_member = false);

enum class Goals : std::uint8_t { refused, included };

/// A worker changes only the tasks that it added, since another's may have more access than it has.
Outcome<Task> task_to_change(const RuleContext& context, const TaskId& id,
                             Goals goals = Goals::refused);

}  // namespace meshledger::mesh
