#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "platform/sqlite/sqlite.hpp"
#include "projections/queries/assessment.hpp"
#include "schema/events.hpp"

/// What the tables say of agents and their attempts. Lists keep the log's order.
namespace meshledger::projections {

struct AgentRow {
  AgentId id;
  FleetId fleet;
  std::string role;
  AgentStatus status{};
  std::optional<AgentId> parent;
  std::optional<std::string> runtime;
  std::optional<std::string> agent_file;
  std::optional<std::string> requested_model;
  bool expects_artifact = false;
  std::optional<FileAccess> access;
  std::optional<std::int64_t> pid;
  std::optional<Time> started_at;
  std::optional<Time> completed_at;
  std::optional<ResultContract> result_contract;
  std::optional<StoppedReason> stopped_reason;
  std::optional<std::string> error;
  std::optional<std::string> prompt;
  std::optional<std::string> output;
  std::uint64_t position = 0;
};

struct AttemptRow {
  AttemptId id;
  std::uint32_t number = 0;
  /// Set if it is at a discussion's turn, and not at the agent's task.
  std::optional<std::uint32_t> turn;
  AgentStatus status{};
  std::string runtime;
  std::string directory;
  std::optional<std::string> session;
  std::optional<Time> last_output_at;
  std::optional<std::string> runtime_model;
  std::optional<std::string> runtime_agent;
  std::optional<std::int64_t> input_tokens;
  std::optional<std::int64_t> output_tokens;
  /// Millionths of a US dollar.
  std::optional<std::int64_t> cost;
  std::optional<std::int64_t> output_bytes;
  std::optional<std::string> output_sha256;
  std::optional<bool> is_output_cut;
  std::optional<std::string> summary;
  std::optional<std::string> error;
  /// Why work that its worker called done is not.
  std::optional<FailureKind> failure;
  /// Set if it follows a request for a revision, and so is no retry.
  std::optional<RevisionCause> revision;
  /// As mesh::is_unreported has it.
  bool is_unreported = false;

  bool has_unknown_cost() const { return is_unreported || (input_tokens && !cost); }
};

struct ArtifactRow {
  std::string path;
  std::optional<std::string> sha256;
};

struct DiagnosticRow {
  std::string code;
  std::optional<std::string> message;
};

struct WorktreeRow {
  std::string path;
  std::string branch;
  std::string base;
  std::string commit;
  bool has_uncommitted_changes = false;
  std::int64_t changed_count = 0;
};

/// What MeshFleet kept of an agent's attempts. The lists are JSON.
struct ImportedAgentRow {
  std::optional<std::string> runtime_model;
  std::optional<std::string> runtime_agent;
  std::optional<std::int64_t> retry_count;
  std::optional<std::int64_t> spawn_attempt;
  std::string runtimes;
  std::string artifacts;
  std::string diagnostics;
};

struct JoinedAgentRow {
  std::string name;
  std::string public_key;
  /// The time of the last event that it caused.
  Time last_active_at;
};

/// Where the latest landing of a worker's work stands.
struct LandingState {
  LandingId id;
  std::string target;
  LandingStage stage{};
  /// Once it has landed.
  std::optional<std::string> commit{};
};

struct AgentDetail : AgentRow {
  /// Either of these stands in place of all below.
  std::optional<JoinedAgentRow> joined{};
  std::optional<ImportedAgentRow> imported{};
  /// The attempts at its task. The rest is what the last of them left.
  std::vector<AttemptRow> tries{};
  std::vector<ArtifactRow> artifacts{};
  std::vector<DiagnosticRow> diagnostics{};
  std::optional<WorktreeRow> worktree{};
  std::vector<std::string> changed_files{};
  // The tables are not asked for these. They are for whoever finds them in the log or its folder.
  /// Of a run's worker that completed.
  std::optional<ReportedStatus> reported{};
  /// Of its last attempt, once that has ended.
  Assessment assessment{};
  std::optional<LandingState> landing{};
  bool is_discarded = false;
  /// When the hold on its runtime ends, if that keeps it in the queue.
  std::optional<Time> held_until{};
  /// Its worker is in a call that waits for mail or for other agents.
  bool is_in_wait = false;
  /// The failing call that its worker keeps repeating.
  std::optional<std::string> stuck_on{};
  std::optional<std::string> output_file{};
  std::optional<std::string> worktree_path{};
  /// In a cluster, the host that has its files, unless that is this one.
  std::optional<std::string> other_host{};

  std::optional<FailureKind> failure() const;
  std::size_t revisions() const;
  /// It ended by itself, with a result that says that it could not or would not go on.
  bool has_given_up() const;
};

std::vector<AgentDetail> agents_of(sqlite::Database& database, const FleetId& fleet);
std::vector<AgentDetail> joined_agents_of(sqlite::Database& database, const FleetId& fleet);
std::optional<AgentDetail> agent_detail(sqlite::Database& database, const AgentId& agent);
void for_each_agent(sqlite::Database& database,
                    const std::function<void(const AgentDetail&)>& visit);
/// At its task and at turns.
std::vector<AttemptRow> attempts_of(sqlite::Database& database, const AgentId& agent);
/// Nothing unless the agent has joined.
std::optional<Time> last_activity_of(sqlite::Database& database, const AgentId& agent);
/// A joined agent's name, or a worker's role.
std::optional<std::string> name_or_role_of(sqlite::Database& database, const AgentId& agent);
/// Whether a machine had been enrolled under the name by then. No person can take it afterwards.
bool names_a_machine(sqlite::Database& database, const AgentId& name, Time at);

}  // namespace meshledger::projections
