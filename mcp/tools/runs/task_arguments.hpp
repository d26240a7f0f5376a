#pragma once

#include <string>
#include <vector>

#include "mcp/executor/tool.hpp"
#include "mesh/runs/creation.hpp"

/// What goal_mesh and the orchestration tools share: from a task as a caller asks for it, to one
/// that the scheduler can run.
namespace meshledger::mcp {

/// `properties`, and then those that shape a task's attempts. `are_described` is false where the
/// same tool describes them elsewhere.
std::vector<Property> with_attempt_arguments(std::vector<Property> properties,
                                             bool are_described = true);
Property approval_argument();
Property session_argument();
Property run_argument();
Property task_argument();

/// What those arguments ask. What is absent is left to the settings.
struct AttemptOptions {
  std::optional<std::string> runtime{};
  std::optional<std::string> model{};
  std::optional<FileAccess> access{};
  std::optional<Isolation> isolation{};
  std::optional<std::string> base{};
  std::optional<std::uint32_t> reviewers{};
  std::optional<std::vector<std::string>> review_runtimes{};
  std::optional<Duration> timeout{};
  std::optional<std::uint32_t> max_attempts{};

  /// These, as far as `args` does not say otherwise. Another runtime does not take over the model.
  AttemptOptions amended_by(const Arguments& args) const;
};

/// Gives `task` its author, its approval and budget from `args`, its bounds and, if it is local,
/// its worker.
std::optional<Refusal> configure_task(TaskAdded& task, const Call& call,
                                      const mesh::RuleContext& context, const Arguments& args,
                                      const AttemptOptions& options);

/// For a decision that starts a task that is there: its worker gets this caller's environment.
Decision with_caller_environment(const Call& call, const mesh::RuleContext& context,
                                 const TaskId& task, Decision decision);

/// The reply that shows what a command has made of the task that its `task_id` names.
JsonObject task_after(const Call& call, const mesh::Accepted& accepted);

/// The argument `session_key`, else the caller's agent id, else its repository or directory.
std::string session_of(const Call& call);

/// With the parts that a goal and an orchestration have in common.
mesh::OpenRun open_run_command(const Call& call, RunId run, GraphId graph);

}  // namespace meshledger::mcp
