#pragma once

#include "eventlog/log.hpp"
#include "mesh/core/identity.hpp"
#include "mesh/runs/task.hpp"

/// A task's attempts by a remote agent. The scheduler queues one, and a process outside the rules
/// takes it from there.
namespace meshledger::mesh {

/// What goes before a remote agent's id, in an `executor` and in the name of a task's holder.
inline constexpr std::string_view remote_prefix = "remote:";

struct MoveDelegation {
  DelegationMoved move;
};

/// A delegation only goes forward. So it is sent at most once, and only while its task wants it.
Decision decide(const RuleContext& context, const MoveDelegation& command);

/// Whether the task still waits for this attempt's result.
bool is_wanted(const RuleContext& context, const DelegationMoved& delegation);

/// Records `word` in the remote agent's name, unless the task no longer waits for it.
void relay(eventlog::Batch& batch, const DelegationMoved& delegation, TaskReported word);

/// In one commit: the word that ends the attempt, as above, and the delegation's final stage.
void conclude(eventlog::Log& log, DelegationMoved delegation, DelegationStage stage,
              const std::optional<TaskReported>& word);

/// A word of failure, for those two to complete.
TaskReported failure_of(FailureKind kind, std::string reason);

/// Its task's when it was queued. A retry may have moved the task since.
std::string host_of(const eventlog::Snapshot& log, const DelegationMoved& delegation);

/// That of the task's latest attempt, as it stands.
std::optional<Fact<DelegationMoved>> delegation_of(const History& history, const Task& task);

}  // namespace meshledger::mesh
