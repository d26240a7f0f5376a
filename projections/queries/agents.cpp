#include "projections/queries/agents.hpp"

#include "projections/queries/costs.hpp"

namespace meshledger::projections {
namespace {

std::string select_agents(std::string_view condition) {
  return fmt::format(
      "SELECT id, fleet_id, role, status, parent_id, runtime, agent_file, requested_model,"
      " expects_artifact, access, pid, started_at, completed_at, result_contract, stopped_reason,"
      " error, prompt, output, position FROM agents WHERE {} ORDER BY position",
      condition);
}

AgentDetail detail_of(sqlite::Database& database, AgentRow row) {
  AgentDetail agent{std::move(row)};
  agent.tries = attempts_of(database, agent.id);
  std::erase_if(agent.tries, [](const AttemptRow& attempt) { return attempt.turn.has_value(); });
  if (agent.tries.empty()) {
    agent.joined = database.first<JoinedAgentRow>(
        "SELECT name, public_key, last_active_at FROM joined_agents WHERE agent_id = ?", agent.id);
    agent.imported = database.first<ImportedAgentRow>(
        "SELECT runtime_model, runtime_agent, retry_count, spawn_attempt, runtime_attempts,"
        " result_artifacts, diagnostics FROM imported_agents WHERE agent_id = ?",
        agent.id);
    return agent;
  }

  const auto& last = agent.tries.back().id;
  agent.artifacts = database.all<ArtifactRow>(
      "SELECT path, sha256 FROM artifacts WHERE attempt_id = ? ORDER BY ordinal", last);
  agent.diagnostics = database.all<DiagnosticRow>(
      "SELECT code, message FROM diagnostics WHERE attempt_id = ? ORDER BY ordinal", last);
  agent.worktree = database.first<WorktreeRow>(
      "SELECT path, branch, base_commit, head_commit, uncommitted, changed_count FROM worktrees"
      " WHERE attempt_id = ?",
      last);
  agent.changed_files = database.all<std::string>(
      "SELECT path FROM changed_files WHERE attempt_id = ? ORDER BY ordinal", last);
  return agent;
}

std::vector<AgentDetail> agents_where(sqlite::Database& database, std::string_view condition,
                                      const FleetId& fleet) {
  std::vector<AgentDetail> agents;
  for (auto& row : database.all<AgentRow>(select_agents(condition), fleet)) {
    agents.push_back(detail_of(database, std::move(row)));
  }
  return agents;
}

}  // namespace

std::optional<FailureKind> AgentDetail::failure() const {
  return tries.empty() ? std::nullopt : tries.back().failure;
}

bool AgentDetail::has_given_up() const {
  return status == AgentStatus::failed && !stopped_reason &&
         (result_contract == ResultContract::blocked || result_contract == ResultContract::refused);
}

std::size_t AgentDetail::revisions() const {
  const auto is_revision = [](const AttemptRow& attempt) { return attempt.revision.has_value(); };
  return static_cast<std::size_t>(std::ranges::count_if(tries, is_revision));
}

std::vector<AgentDetail> agents_of(sqlite::Database& database, const FleetId& fleet) {
  return agents_where(database, "fleet_id = ?", fleet);
}

std::vector<AgentDetail> joined_agents_of(sqlite::Database& database, const FleetId& fleet) {
  return agents_where(
      database, "fleet_id = ? AND EXISTS (SELECT 1 FROM joined_agents WHERE agent_id = id)", fleet);
}

std::optional<AgentDetail> agent_detail(sqlite::Database& database, const AgentId& agent) {
  auto row = database.first<AgentRow>(select_agents("id = ?"), agent);
  return row ? std::optional{detail_of(database, *std::move(row))} : std::nullopt;
}

void for_each_agent(sqlite::Database& database,
                    const std::function<void(const AgentDetail&)>& visit) {
  for (auto rows = database.rows(select_agents("true")); rows.next();) {
    visit(detail_of(database, rows.as<AgentRow>()));
  }
}

std::vector<AttemptRow> attempts_of(sqlite::Database& database, const AgentId& agent) {
  const auto query = fmt::format(
      "SELECT id, number, (SELECT turn FROM wakes WHERE attempt_id = id), status, runtime,"
      " directory, session_id, last_output_at, runtime_model, runtime_agent, input_tokens,"
      " output_tokens, cost_micro_usd, output_bytes, output_sha256, output_truncated, summary,"
      " error, failure, (SELECT cause FROM revisions WHERE position = attempts.position - 1),"
      " {} FROM attempts WHERE agent_id = ? ORDER BY position",
      is_unreported_attempt);
  return database.all<AttemptRow>(query, agent);
}

std::optional<Time> last_activity_of(sqlite::Database& database, const AgentId& agent) {
  return database.first<Time>("SELECT last_active_at FROM joined_agents WHERE agent_id = ?", agent);
}

std::optional<std::string> name_or_role_of(sqlite::Database& database, const AgentId& agent) {
  return database.first<std::string>(
      "SELECT coalesce(name, role) FROM agents LEFT JOIN joined_agents ON agent_id = id WHERE id = "
      "?",
      agent);
}

bool names_a_machine(sqlite::Database& database, const AgentId& name, Time at) {
  return database
      .first<std::string>(
          "SELECT name FROM approvers WHERE name = ? AND is_machine AND enrolled_at <= ?", name, at)
      .has_value();
}

}  // namespace meshledger::projections
