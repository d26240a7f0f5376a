#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/formats/time.hpp"
#include "schema/events/allowance.hpp"
#include "schema/events/budget.hpp"
#include "schema/events/review_terms.hpp"
#include "schema/events/usage_limit.hpp"
#include "schema/ids.hpp"
#include "schema/states.hpp"
#include "schema/text.hpp"

// The events of task graphs as values. runs.fbs documents their fields.
namespace meshledger {

struct Goal {
  Text statement;
  std::vector<Text> success_criteria{};
  std::vector<Text> constraints{};
  bool operator==(const Goal&) const = default;
};

struct RunOpened {
  RunId run;
  std::string session;
  std::optional<AgentId> parent{};
  std::optional<Goal> goal{};
  std::optional<Text> title{};
  std::optional<FleetId> scene{};
  std::uint32_t permits = 1;
  std::uint32_t task_limit = 1;
  std::optional<Time> deadline{};
  bool needs_achievement = false;
  bool operator==(const RunOpened&) const = default;
};

struct RunMoved {
  RunId run;
  RunStatus status{};
  std::optional<std::string> session{};
  bool operator==(const RunMoved&) const = default;
};

struct RunPatched {
  RunId run;
  std::uint32_t version = 1;
  Text patch;
  bool operator==(const RunPatched&) const = default;
};

struct GraphOpened {
  GraphId graph;
  RunId run;
  FailureMode mode{};
  std::optional<std::uint32_t> quorum{};
  std::optional<TaskId> parent{};
  std::optional<std::uint32_t> size{};
  bool operator==(const GraphOpened&) const = default;
};

struct GraphStopped {
  GraphId graph;
  GraphEnding reason{};
  bool operator==(const GraphStopped&) const = default;
};

struct GraphEnded {
  GraphId graph;
  GraphEnding reason{};
  bool operator==(const GraphEnded&) const = default;
};

struct WorkerOrder {
  std::string runtime;
  std::string host;
  std::string directory;
  Allowance allowance;
  std::optional<std::string> agent_file{};
  std::optional<std::string> model{};
  std::optional<FileAccess> access{};
  Isolation isolation{};
  std::optional<AgentId> parent{};
  std::uint32_t depth_limit = 1;
  std::optional<std::string> base{};
  std::optional<ReviewTerms> review{};
  bool operator==(const WorkerOrder&) const = default;
};

struct ApprovalTerms {
  std::vector<AgentId> voters;
  std::uint32_t quorum = 1;
  bool require_authenticated = false;
  bool operator==(const ApprovalTerms&) const = default;
};

struct Brief {
  std::optional<Text> name{};
  std::optional<Text> description{};
  Text objective;
  std::vector<Text> acceptance_criteria{};
  std::vector<Text> expected_outputs{};
  std::optional<Text> context{};
  bool operator==(const Brief&) const = default;
};

struct TaskAdded {
  TaskId task;
  RunId run;
  GraphId graph;
  std::uint32_t ordinal = 0;
  std::optional<std::string> key{};
  std::optional<std::string> role{};
  Brief brief{};
  std::vector<TaskId> dependencies{};
  DependencyFailure dependency_failure{};
  Executor executor{};
  std::optional<AgentId> assignee{};
  std::optional<WorkerOrder> worker{};
  bool auto_start = true;
  std::uint32_t max_attempts = 1;
  std::optional<Duration> timeout{};
  std::optional<ApprovalTerms> approval{};
  AgentId author{};
  std::optional<std::string> delegate_host{};
  std::optional<Budget> budget{};
  bool operator==(const TaskAdded&) const = default;
};

struct Headcount {
  std::uint32_t engaged = 0;
  std::uint32_t running = 0;
  std::uint32_t ended = 0;
  std::uint32_t completed = 0;
  std::uint32_t failed = 0;
  bool operator==(const Headcount&) const = default;
};

struct TaskMoved {
  TaskId task;
  RunId run;
  GraphId graph;
  TaskPhase from{};
  TaskPhase to{};
  std::uint32_t attempts = 0;
  std::uint32_t retries_left = 0;
  std::optional<AgentId> agent{};
  std::optional<std::uint32_t> permit{};
  std::optional<Time> deadline{};
  std::optional<Duration> lease{};
  std::optional<MessageId> message{};
  std::optional<FailureKind> failure{};
  std::optional<Text> reason{};
  Headcount headcount{};
  std::optional<std::string> host{};
  std::optional<ReportedStatus> shortfall{};
  std::optional<UsageLimit> abandoned_limit{};
  bool operator==(const TaskMoved&) const = default;
};

struct Evidence {
  Text claim;
  std::optional<Text> reference{};
  bool operator==(const Evidence&) const = default;
};

struct TaskReport {
  ReportedStatus status{};
  Text summary;
  std::vector<Evidence> evidence{};
  std::optional<Text> output{};
  std::optional<std::vector<Text>> remaining_problems{};
  bool operator==(const TaskReport&) const = default;
};

struct TaskReported {
  TaskId task;
  std::uint32_t attempt = 1;
  AgentId agent;
  std::optional<TaskReport> report{};
  std::optional<FailureKind> failure{};
  std::optional<Text> note{};

  bool ends_attempt() const { return report || failure; }
  bool operator==(const TaskReported&) const = default;
};

struct DelegationMoved {
  TaskId task;
  RunId run;
  std::uint32_t attempt = 1;
  DelegationStage stage{};
  std::optional<std::string> origin{};
  std::optional<std::string> remote_task{};
  bool operator==(const DelegationMoved&) const = default;
};

}  // namespace meshledger
