#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/crypto/signing.hpp"
#include "platform/formats/time.hpp"
#include "schema/events/allowance.hpp"
#include "schema/events/budget.hpp"
#include "schema/events/review_terms.hpp"
#include "schema/events/usage_limit.hpp"
#include "schema/ids.hpp"
#include "schema/states.hpp"
#include "schema/text.hpp"

// The events of fleets, their agents and their attempts as values. events.fbs documents their
// fields.
namespace meshledger {

struct FleetCreated {
  FleetId fleet;
  std::optional<Repository> repository{};
  std::optional<std::string> name{};
  std::optional<Budget> budget{};
  bool operator==(const FleetCreated&) const = default;
};

struct FleetStatusChanged {
  FleetId fleet;
  FleetStatus status{};
  std::optional<StoppedReason> stopped_reason{};
  bool operator==(const FleetStatusChanged&) const = default;
};

struct FleetTimeoutSet {
  FleetId fleet;
  Duration timeout{};
  bool operator==(const FleetTimeoutSet&) const = default;
};

struct AgentSpawned {
  AgentId agent;
  FleetId fleet;
  std::string role;
  Text prompt;
  std::optional<std::string> agent_file{};
  std::optional<std::string> model{};
  std::optional<std::string> workspace_binding{};
  bool expects_artifact = false;
  std::optional<FileAccess> access{};
  Isolation isolation{};
  std::optional<AgentId> parent{};
  std::uint32_t depth_limit = 1;
  std::optional<std::string> base{};
  std::optional<ReviewTerms> review{};
  std::optional<MessageId> review_council{};
  bool operator==(const AgentSpawned&) const = default;
};

struct AgentJoined {
  AgentId agent;
  FleetId fleet;
  std::string name;
  std::optional<std::string> role{};
  PublicKey key;
  bool signs_mail = false;
  bool is_for_session = false;
  bool operator==(const AgentJoined&) const = default;
};

struct RoleChanged {
  AgentId agent;
  std::string role;
  bool operator==(const RoleChanged&) const = default;
};

struct AgentLeft {
  AgentId agent;
  bool operator==(const AgentLeft&) const = default;
};

struct TurnSlot {
  DiscussionId discussion;
  std::uint32_t number = 0;
  MessageId head;
  Time deadline;
  std::uint32_t hourly_quota = 0;
  bool operator==(const TurnSlot&) const = default;
};

struct AttemptQueued {
  AttemptId attempt;
  AgentId agent;
  std::string runtime;
  std::string host;
  std::string directory;
  Allowance allowance;
  std::uint32_t number = 1;
  Duration backoff{};
  std::optional<AgentId> requester{};
  std::optional<TurnSlot> turn{};
  bool operator==(const AttemptQueued&) const = default;
};

struct AttemptStarted {
  AttemptId attempt;
  AgentId agent;
  PublicKey key;
  bool signs_mail = false;
  bool operator==(const AttemptStarted&) const = default;
};

struct WorkerLaunched {
  AttemptId attempt;
  AgentId agent;
  std::int32_t pid = 0;
  bool operator==(const WorkerLaunched&) const = default;
};

struct SessionReported {
  AttemptId attempt;
  AgentId agent;
  std::string session;
  bool operator==(const SessionReported&) const = default;
};

struct StopRequested {
  AttemptId attempt;
  AgentId agent;
  bool operator==(const StopRequested&) const = default;
};

struct PermissionDecided {
  AttemptId attempt;
  AgentId agent;
  Text request;
  bool is_allowed = false;
  PermissionGround ground{};
  std::optional<MessageId> question{};
  bool operator==(const PermissionDecided&) const = default;
};

struct OutputFile {
  std::uint64_t bytes = 0;
  Digest digest;
  bool is_answer_cut = false;
  bool operator==(const OutputFile&) const = default;
};

struct Artifact {
  std::string path;
  std::optional<Digest> digest{};
  bool operator==(const Artifact&) const = default;
};

struct Diagnostic {
  std::string code;
  Text message;
  bool operator==(const Diagnostic&) const = default;
};

struct Usage {
  std::uint64_t input_tokens = 0;
  std::uint64_t output_tokens = 0;
  std::optional<std::uint64_t> cost{};
  std::optional<std::uint64_t> cache_read_tokens{};
  std::optional<std::uint64_t> cache_write_tokens{};

  std::uint64_t tokens() const { return input_tokens + output_tokens; }
  bool operator==(const Usage&) const = default;
};

struct WorktreeState {
  std::string path;
  std::string branch;
  std::string base;
  std::string commit;
  bool has_uncommitted_changes = false;
  std::vector<std::string> changed_files{};
  std::uint64_t changed_count = 0;
  bool operator==(const WorktreeState&) const = default;
};

struct AttemptEnded {
  AttemptId attempt;
  AgentId agent;
  AgentStatus status{};
  std::optional<ResultContract> result_contract{};
  std::optional<StoppedReason> stopped_reason{};
  std::optional<Text> output{};
  std::optional<Text> error{};
  std::optional<Text> summary{};
  std::vector<Artifact> artifacts{};
  std::vector<Diagnostic> diagnostics{};
  std::optional<OutputFile> output_file{};
  std::optional<Time> last_output_at{};
  std::optional<std::string> observed_model{};
  std::optional<std::string> observed_agent{};
  std::optional<Usage> usage{};
  std::optional<WorktreeState> worktree{};
  std::optional<UsageLimit> usage_limit{};
  std::optional<FailureKind> failure{};
  std::optional<TestRunId> tests{};
  std::optional<TestRunId> base_tests{};
  std::optional<FleetId> review{};
  bool operator==(const AttemptEnded&) const = default;
};

}  // namespace meshledger
