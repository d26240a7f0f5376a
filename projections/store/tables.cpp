#include "projections/store/tables.hpp"

#include "eventlog/merkle.hpp"
#include "projections/search/search.hpp"

namespace meshledger::projections {
namespace {

// docs/reference/tables.md describes these. Long text comes last in a row, where SQLite can skip
// it.
constexpr const char* table_definitions = R"sql(
CREATE TABLE projected (events INTEGER NOT NULL, root TEXT NOT NULL);

CREATE TABLE fleets (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, status TEXT NOT NULL,
  created_at INTEGER NOT NULL, completed_at INTEGER, repository TEXT, timeout_ms INTEGER,
  stopped_reason TEXT, name TEXT);

CREATE TABLE agents (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, fleet_id TEXT NOT NULL,
  role TEXT NOT NULL, status TEXT NOT NULL, parent_id TEXT, agent_file TEXT, requested_model TEXT,
  expects_artifact INTEGER NOT NULL, access TEXT, isolation TEXT NOT NULL, attempt_id TEXT,
  runtime TEXT, pid INTEGER, started_at INTEGER, completed_at INTEGER, result_contract TEXT,
  stopped_reason TEXT, base TEXT, review_runtimes TEXT, review_council_id TEXT, error TEXT,
  prompt TEXT, output TEXT);

CREATE TABLE joined_agents (
  agent_id TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL, public_key TEXT NOT NULL,
  last_active_at INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE claims (
  position INTEGER PRIMARY KEY, repository TEXT NOT NULL, pattern TEXT NOT NULL,
  agent_id TEXT NOT NULL, claimed_at INTEGER NOT NULL, expires_at INTEGER NOT NULL,
  ended_at INTEGER, assurance TEXT NOT NULL, reason TEXT);

CREATE TABLE sessions (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL, agent_id TEXT NOT NULL, host TEXT NOT NULL,
  model TEXT, started_at INTEGER NOT NULL, ended_at INTEGER, reason TEXT);

CREATE TABLE prompts (
  position INTEGER PRIMARY KEY, agent_id TEXT NOT NULL, session_id TEXT NOT NULL,
  timestamp INTEGER NOT NULL, prompt TEXT);

CREATE TABLE commands (
  position INTEGER PRIMARY KEY, agent_id TEXT NOT NULL, session_id TEXT NOT NULL,
  timestamp INTEGER NOT NULL, command TEXT);

CREATE TABLE edits (
  position INTEGER PRIMARY KEY, agent_id TEXT NOT NULL, session_id TEXT NOT NULL,
  timestamp INTEGER NOT NULL, repository TEXT NOT NULL, path TEXT NOT NULL, means TEXT NOT NULL,
  model TEXT, added_lines INTEGER NOT NULL);

CREATE TABLE session_usage (
  position INTEGER PRIMARY KEY, agent_id TEXT NOT NULL, session_id TEXT NOT NULL,
  timestamp INTEGER NOT NULL, model TEXT, input_tokens INTEGER NOT NULL,
  output_tokens INTEGER NOT NULL, cost_micro_usd INTEGER, cache_read_tokens INTEGER NOT NULL,
  cache_write_tokens INTEGER NOT NULL);

CREATE TABLE charges (
  attempt_id TEXT NOT NULL, model TEXT NOT NULL, position INTEGER NOT NULL, agent_id TEXT NOT NULL,
  timestamp INTEGER NOT NULL, input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
  cost_micro_usd INTEGER, cache_read_tokens INTEGER NOT NULL, cache_write_tokens INTEGER NOT NULL,
  PRIMARY KEY (attempt_id, model, position)) WITHOUT ROWID;

CREATE TABLE budgets (
  kind TEXT NOT NULL, id TEXT NOT NULL, cost_micro_usd INTEGER, tokens INTEGER,
  PRIMARY KEY (kind, id)) WITHOUT ROWID;

CREATE TABLE permissions (
  position INTEGER PRIMARY KEY, attempt_id TEXT NOT NULL, agent_id TEXT NOT NULL,
  timestamp INTEGER NOT NULL, allowed INTEGER NOT NULL, ground TEXT NOT NULL, question_id TEXT,
  request TEXT);

CREATE TABLE imported_agents (
  agent_id TEXT NOT NULL PRIMARY KEY, runtime_model TEXT, runtime_agent TEXT, retry_count INTEGER,
  spawn_attempt INTEGER, runtime_attempts TEXT NOT NULL, result_artifacts TEXT NOT NULL,
  diagnostics TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE attempts (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
  number INTEGER NOT NULL, status TEXT NOT NULL, runtime TEXT NOT NULL, host TEXT NOT NULL,
  directory TEXT NOT NULL, queued_at INTEGER NOT NULL, started_at INTEGER, public_key TEXT,
  pid INTEGER, session_id TEXT, stop_requested_at INTEGER, ended_at INTEGER, stopped_reason TEXT,
  last_output_at INTEGER, runtime_model TEXT, runtime_agent TEXT, input_tokens INTEGER,
  output_tokens INTEGER, cost_micro_usd INTEGER, output_bytes INTEGER, output_sha256 TEXT,
  output_truncated INTEGER, failure TEXT, test_run_id TEXT, base_test_run_id TEXT,
  review_fleet_id TEXT, summary TEXT, error TEXT);

CREATE TABLE artifacts (
  attempt_id TEXT NOT NULL, ordinal INTEGER NOT NULL, path TEXT NOT NULL, sha256 TEXT,
  PRIMARY KEY (attempt_id, ordinal)) WITHOUT ROWID;

CREATE TABLE diagnostics (
  attempt_id TEXT NOT NULL, ordinal INTEGER NOT NULL, code TEXT NOT NULL, message TEXT,
  PRIMARY KEY (attempt_id, ordinal)) WITHOUT ROWID;

CREATE TABLE worktrees (
  attempt_id TEXT NOT NULL PRIMARY KEY, path TEXT NOT NULL, branch TEXT NOT NULL,
  base_commit TEXT NOT NULL, head_commit TEXT NOT NULL, uncommitted INTEGER NOT NULL,
  changed_count INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE changed_files (
  attempt_id TEXT NOT NULL, ordinal INTEGER NOT NULL, path TEXT NOT NULL,
  PRIMARY KEY (attempt_id, ordinal)) WITHOUT ROWID;

CREATE TABLE test_runs (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, repository TEXT NOT NULL,
  head_commit TEXT NOT NULL, tree TEXT NOT NULL, purpose TEXT NOT NULL, agent_id TEXT,
  sandbox TEXT NOT NULL, passed INTEGER NOT NULL, timestamp INTEGER NOT NULL,
  public_key TEXT NOT NULL, signature TEXT NOT NULL);

CREATE TABLE test_results (
  test_run_id TEXT NOT NULL, ordinal INTEGER NOT NULL, name TEXT NOT NULL,
  command_sha256 TEXT NOT NULL, status TEXT NOT NULL, exit_code INTEGER,
  duration_ms INTEGER NOT NULL, tries INTEGER NOT NULL, has_network INTEGER NOT NULL,
  output_bytes INTEGER NOT NULL, output_sha256 TEXT NOT NULL, output_end TEXT,
  PRIMARY KEY (test_run_id, ordinal)) WITHOUT ROWID;

CREATE TABLE revisions (
  position INTEGER PRIMARY KEY, agent_id TEXT NOT NULL, cause TEXT NOT NULL, merge_commit TEXT,
  timestamp INTEGER NOT NULL, requested_by TEXT NOT NULL, assurance TEXT NOT NULL, note TEXT);

CREATE TABLE landings (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, fleet_id TEXT NOT NULL,
  repository TEXT NOT NULL, target TEXT NOT NULL, host TEXT NOT NULL, directory TEXT NOT NULL,
  source_commit TEXT, branch TEXT, agent_id TEXT, run_id TEXT, pushes INTEGER NOT NULL,
  accepts_flagged INTEGER NOT NULL, queued_at INTEGER NOT NULL, queued_by TEXT NOT NULL,
  assurance TEXT NOT NULL, stage TEXT NOT NULL, updated_at INTEGER NOT NULL, last_move INTEGER,
  onto_commit TEXT, result_commit TEXT, test_run_id TEXT, review_fleet_id TEXT, council_id TEXT,
  awaited TEXT, code TEXT, title TEXT NOT NULL, note TEXT, message TEXT,
  opens_pull_request INTEGER NOT NULL, pull_request TEXT);

CREATE TABLE landing_authors (
  landing_id TEXT NOT NULL, agent_id TEXT NOT NULL, head_commit TEXT NOT NULL,
  PRIMARY KEY (landing_id, agent_id)) WITHOUT ROWID;

CREATE TABLE discards (
  position INTEGER PRIMARY KEY, repository TEXT NOT NULL, branch TEXT NOT NULL,
  head_commit TEXT NOT NULL, agent_id TEXT, timestamp INTEGER NOT NULL);

CREATE TABLE messages (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, fleet_id TEXT NOT NULL,
  from_agent_id TEXT NOT NULL, to_agent_id TEXT NOT NULL, type TEXT NOT NULL, correlation_id TEXT,
  timestamp INTEGER NOT NULL, acknowledged INTEGER NOT NULL, assurance TEXT NOT NULL,
  payload TEXT);

CREATE TABLE message_repositories (
  message_id TEXT NOT NULL PRIMARY KEY, repository TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE deliveries (
  message_id TEXT NOT NULL, agent_id TEXT NOT NULL, ordinal INTEGER NOT NULL,
  delivered_at INTEGER NOT NULL, seen_at INTEGER, acked_at INTEGER,
  PRIMARY KEY (message_id, agent_id)) WITHOUT ROWID;

CREATE TABLE inboxes (
  agent_id TEXT NOT NULL, position INTEGER NOT NULL, message_id TEXT NOT NULL,
  PRIMARY KEY (agent_id, position)) WITHOUT ROWID;

CREATE TABLE receipts (
  position INTEGER PRIMARY KEY, message_id TEXT NOT NULL, agent_id TEXT NOT NULL,
  action TEXT NOT NULL, timestamp INTEGER NOT NULL, assurance TEXT NOT NULL, note TEXT);

CREATE TABLE councils (
  position INTEGER PRIMARY KEY, message_id TEXT NOT NULL UNIQUE, fleet_id TEXT NOT NULL,
  proposer TEXT NOT NULL, status TEXT NOT NULL, quorum INTEGER NOT NULL,
  silence_policy TEXT NOT NULL, deadline INTEGER, opened_at INTEGER NOT NULL, resolved_at INTEGER,
  repository TEXT, assurance TEXT NOT NULL, require_authenticated INTEGER NOT NULL,
  is_review INTEGER NOT NULL, subject TEXT);

CREATE TABLE changes (
  message_id TEXT NOT NULL PRIMARY KEY, head_commit TEXT NOT NULL, base_commit TEXT,
  commits INTEGER NOT NULL, tree TEXT NOT NULL, patch_sha256 TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE approvers (
  position INTEGER PRIMARY KEY, name TEXT NOT NULL, public_key TEXT NOT NULL,
  enrolled_at INTEGER NOT NULL, released_at INTEGER, is_machine INTEGER NOT NULL);

CREATE TABLE voters (
  message_id TEXT NOT NULL, agent_id TEXT NOT NULL, ordinal INTEGER NOT NULL,
  weight INTEGER NOT NULL, weighted INTEGER NOT NULL, required INTEGER NOT NULL,
  PRIMARY KEY (message_id, agent_id)) WITHOUT ROWID;

CREATE TABLE pinned_keys (
  message_id TEXT NOT NULL, public_key TEXT NOT NULL, name TEXT NOT NULL,
  PRIMARY KEY (message_id, public_key)) WITHOUT ROWID;

CREATE TABLE votes (
  position INTEGER PRIMARY KEY, message_id TEXT NOT NULL, agent_id TEXT NOT NULL,
  approve INTEGER NOT NULL, sequence INTEGER NOT NULL, timestamp INTEGER NOT NULL,
  assurance TEXT NOT NULL, public_key TEXT, signature TEXT, note TEXT);

CREATE TABLE discussions (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, fleet_id TEXT NOT NULL,
  root_message_id TEXT NOT NULL, asker TEXT NOT NULL, peer TEXT NOT NULL,
  max_turns INTEGER NOT NULL, deadline INTEGER NOT NULL, turn_timeout_ms INTEGER NOT NULL);

CREATE TABLE wakes (
  position INTEGER PRIMARY KEY, attempt_id TEXT NOT NULL UNIQUE, discussion_id TEXT NOT NULL,
  turn INTEGER NOT NULL, agent_id TEXT NOT NULL, head_message_id TEXT NOT NULL,
  deadline INTEGER NOT NULL, state TEXT NOT NULL, reply_message_id TEXT);

CREATE TABLE runs (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, status TEXT,
  session_key TEXT NOT NULL, parent_id TEXT, scene_id TEXT, permits INTEGER NOT NULL,
  task_limit INTEGER NOT NULL, deadline INTEGER, created_at INTEGER NOT NULL, updated_at INTEGER,
  assurance TEXT NOT NULL, title TEXT, success_criteria TEXT, constraints TEXT);

CREATE TABLE run_patches (
  position INTEGER PRIMARY KEY, run_id TEXT NOT NULL, version INTEGER NOT NULL,
  timestamp INTEGER NOT NULL, patch TEXT);

CREATE TABLE graphs (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, run_id TEXT NOT NULL, parent_task_id TEXT,
  failure_mode TEXT NOT NULL, quorum INTEGER, terminal_reason TEXT, ended_at INTEGER);

CREATE TABLE tasks (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, run_id TEXT NOT NULL,
  graph_id TEXT NOT NULL, key TEXT, role TEXT, phase TEXT NOT NULL, executor TEXT NOT NULL,
  assigned_to TEXT, dependency_failure TEXT NOT NULL, max_attempts INTEGER NOT NULL,
  attempts INTEGER NOT NULL, agent_id TEXT, council_id TEXT, failure_kind TEXT,
  created_at INTEGER NOT NULL, started_at INTEGER, finished_at INTEGER, last_move INTEGER,
  depends_on TEXT NOT NULL, reason TEXT, name TEXT, description TEXT, objective TEXT,
  acceptance_criteria TEXT, expected_outputs TEXT, context TEXT);

CREATE TABLE task_reports (
  position INTEGER PRIMARY KEY, task_id TEXT NOT NULL, attempt INTEGER NOT NULL,
  agent_id TEXT NOT NULL, timestamp INTEGER NOT NULL, assurance TEXT NOT NULL,
  reported_status TEXT, failure_kind TEXT, note TEXT, summary TEXT, evidence TEXT,
  remaining_problems TEXT, output TEXT);

CREATE TABLE delegations (
  task_id TEXT NOT NULL, attempt INTEGER NOT NULL, stage TEXT NOT NULL, updated_at INTEGER NOT NULL,
  origin TEXT, remote_task_id TEXT, PRIMARY KEY (task_id, attempt)) WITHOUT ROWID;

CREATE TABLE a2a_messages (
  position INTEGER PRIMARY KEY, task_id TEXT NOT NULL, addressee TEXT, context_id TEXT NOT NULL,
  message_id TEXT NOT NULL, timestamp INTEGER NOT NULL, parts TEXT);

CREATE TABLE letters (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL, sender TEXT NOT NULL, recipient TEXT NOT NULL,
  type TEXT NOT NULL, reply_to TEXT, automatic TEXT, found INTEGER NOT NULL,
  filed_at INTEGER NOT NULL, filed_by TEXT NOT NULL, read_at INTEGER, read_by TEXT, subject TEXT,
  body TEXT);

CREATE TABLE timeline (
  position INTEGER PRIMARY KEY, ts INTEGER NOT NULL, kind TEXT NOT NULL, fleet_id TEXT NOT NULL,
  message_id TEXT NOT NULL, agent_id TEXT, to_agent_id TEXT, action TEXT, assurance TEXT NOT NULL,
  repository TEXT, summary TEXT NOT NULL);

CREATE TABLE capabilities (
  position INTEGER PRIMARY KEY, agent_id TEXT NOT NULL UNIQUE, fleet_id TEXT NOT NULL,
  role TEXT NOT NULL, skills TEXT NOT NULL, model TEXT, context_window NUMERIC,
  registered_at INTEGER);

CREATE TABLE routing_outcomes (
  position INTEGER PRIMARY KEY, agent_id TEXT NOT NULL, capability_key TEXT NOT NULL,
  success INTEGER NOT NULL, recorded_at INTEGER, recorded_by TEXT NOT NULL,
  assurance TEXT NOT NULL);

CREATE TABLE track_records (
  position INTEGER PRIMARY KEY, agent_id TEXT NOT NULL, capability_key TEXT NOT NULL,
  successes INTEGER NOT NULL, failures INTEGER NOT NULL, UNIQUE (agent_id, capability_key));

CREATE TABLE work_receipts (
  position INTEGER PRIMARY KEY, source TEXT NOT NULL, task_id TEXT NOT NULL,
  run_id INTEGER NOT NULL, assignee TEXT NOT NULL, terminal_outcome TEXT NOT NULL,
  result_contract TEXT NOT NULL, quality_gate TEXT NOT NULL, completed_at INTEGER NOT NULL,
  payload_sha256 TEXT NOT NULL, recorded_at INTEGER NOT NULL, assurance TEXT NOT NULL,
  evidence_json TEXT NOT NULL, UNIQUE (source, task_id, run_id));

CREATE TABLE totals (name TEXT NOT NULL PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE templates (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL,
  created_at INTEGER, description TEXT NOT NULL, agents TEXT NOT NULL, UNIQUE (name, version));

CREATE TABLE remainders (
  position INTEGER PRIMARY KEY, collection TEXT NOT NULL, key TEXT NOT NULL,
  whole INTEGER NOT NULL, fields TEXT NOT NULL, UNIQUE (collection, key));

CREATE TABLE redactions (
  position INTEGER PRIMARY KEY, event INTEGER NOT NULL UNIQUE, timestamp INTEGER NOT NULL,
  reason TEXT NOT NULL);
)sql";

constexpr const char* record_index_definitions = R"sql(
CREATE INDEX attempts_by_agent ON attempts (agent_id);
CREATE INDEX claims_by_holder ON claims (agent_id, repository, pattern) WHERE ended_at IS NULL;
CREATE INDEX open_sessions ON sessions (id) WHERE ended_at IS NULL;
CREATE INDEX messages_by_correlation ON messages (correlation_id) WHERE correlation_id NOT NULL;
CREATE INDEX receipts_by_message ON receipts (message_id);
)sql";

constexpr const char* query_index_definitions = R"sql(
CREATE INDEX fleets_by_short_id ON fleets (substr(id, -8));
CREATE INDEX fleets_by_repository ON fleets (repository);
CREATE INDEX running_fleets ON fleets (created_at) WHERE status = 'running' AND name IS NULL;
CREATE INDEX live_fleets ON fleets (position) WHERE status = 'running';
CREATE INDEX agents_by_fleet ON agents (fleet_id);
CREATE INDEX present_agents ON agents (fleet_id) WHERE completed_at IS NULL;
CREATE INDEX agents_by_short_id ON agents (substr(id, -8));
CREATE INDEX failed_agents ON agents (completed_at) WHERE status IN ('failed', 'interrupted');
CREATE INDEX live_agents ON agents (position) WHERE status IN ('pending', 'running');
CREATE INDEX ended_attempts ON attempts (ended_at, id) WHERE ended_at NOT NULL;
CREATE INDEX attempts_without_usage ON attempts (ended_at)
  WHERE pid NOT NULL AND input_tokens IS NULL;
CREATE INDEX charges_by_time ON charges
  (timestamp, agent_id, input_tokens, output_tokens, cost_micro_usd);
CREATE INDEX session_usage_by_time ON session_usage (timestamp);
CREATE INDEX session_usage_by_agent ON session_usage (agent_id, timestamp);
CREATE INDEX prompts_by_agent ON prompts (agent_id, timestamp);
CREATE INDEX revisions_by_agent ON revisions (agent_id);
CREATE INDEX landings_by_fleet ON landings (fleet_id);
CREATE INDEX landings_by_repository ON landings (repository);
CREATE INDEX landings_by_commit ON landings (source_commit) WHERE source_commit NOT NULL;
CREATE INDEX landings_by_author ON landing_authors (agent_id);
CREATE INDEX discards_by_agent ON discards (agent_id);
CREATE INDEX discards_by_commit ON discards (head_commit);
CREATE INDEX councils_by_fleet ON councils (fleet_id);
CREATE INDEX councils_by_repository ON councils (repository);
CREATE INDEX open_councils ON councils (position) WHERE status = 'open' AND NOT is_review;
CREATE INDEX votes_by_council ON votes (message_id);
CREATE INDEX runs_by_session ON runs (session_key);
CREATE INDEX patches_by_run ON run_patches (run_id);
CREATE INDEX graphs_by_run ON graphs (run_id);
CREATE INDEX tasks_by_run ON tasks (run_id);
CREATE INDEX failed_tasks ON tasks (finished_at) WHERE phase IN ('failed', 'timed_out');
CREATE INDEX reports_by_task ON task_reports (task_id);
CREATE INDEX shortfalls ON task_reports (timestamp) WHERE reported_status <> 'achieved';
CREATE INDEX shortfalls_by_agent ON task_reports (agent_id) WHERE reported_status <> 'achieved';
CREATE INDEX timeline_by_time ON timeline (ts);
CREATE INDEX timeline_by_fleet ON timeline (fleet_id, ts);
CREATE INDEX timeline_by_repository ON timeline (repository) WHERE repository NOT NULL;
CREATE INDEX timeline_by_kind ON timeline (kind, ts) WHERE kind <> 'message';
)sql";

}  // namespace

void create_tables(sqlite::Database& database) {
  database.execute(table_definitions);
  database.execute(record_index_definitions);
  search::create_index(database);
  database.execute(fmt::format("PRAGMA user_version = {}", version).c_str());
  database.run("INSERT INTO projected VALUES (0, ?)", eventlog::Frontier{}.root().hex());
}

void create_query_indexes(sqlite::Database& database) { database.execute(query_index_definitions); }

}  // namespace meshledger::projections
