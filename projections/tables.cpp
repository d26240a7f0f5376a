#include "projections/tables.hpp"

#include "eventlog/merkle.hpp"

namespace meshledger::projections {
namespace {

// docs/tables.md describes these. Long text comes last in a row, where SQLite can skip it.
constexpr const char* table_definitions = R"sql(
CREATE TABLE projected (events INTEGER NOT NULL, root TEXT NOT NULL);

CREATE TABLE fleets (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, status TEXT NOT NULL,
  created_at INTEGER NOT NULL, completed_at INTEGER, repository TEXT);

CREATE TABLE agents (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, fleet_id TEXT NOT NULL,
  role TEXT NOT NULL, status TEXT NOT NULL, runtime TEXT, agent_file TEXT, requested_model TEXT,
  expects_artifact INTEGER NOT NULL, public_key TEXT, pid INTEGER, started_at INTEGER,
  completed_at INTEGER, result_contract TEXT, stopped_reason TEXT,
  error TEXT, prompt TEXT, output TEXT);

CREATE TABLE messages (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, fleet_id TEXT NOT NULL,
  from_agent_id TEXT NOT NULL, to_agent_id TEXT NOT NULL, type TEXT NOT NULL, correlation_id TEXT,
  timestamp INTEGER NOT NULL, acknowledged INTEGER NOT NULL, assurance TEXT NOT NULL,
  payload TEXT);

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
  repository TEXT, assurance TEXT NOT NULL, subject TEXT);

CREATE TABLE voters (
  message_id TEXT NOT NULL, agent_id TEXT NOT NULL, ordinal INTEGER NOT NULL,
  weight INTEGER NOT NULL, required INTEGER NOT NULL,
  PRIMARY KEY (message_id, agent_id)) WITHOUT ROWID;

CREATE TABLE votes (
  position INTEGER PRIMARY KEY, message_id TEXT NOT NULL, agent_id TEXT NOT NULL,
  approve INTEGER NOT NULL, sequence INTEGER NOT NULL, timestamp INTEGER NOT NULL,
  assurance TEXT NOT NULL, public_key TEXT, signature TEXT, note TEXT);

CREATE TABLE timeline (
  position INTEGER PRIMARY KEY, ts INTEGER NOT NULL, kind TEXT NOT NULL, fleet_id TEXT NOT NULL,
  message_id TEXT NOT NULL, agent_id TEXT, to_agent_id TEXT, action TEXT, assurance TEXT NOT NULL,
  summary TEXT NOT NULL);
)sql";

constexpr const char* index_definitions = R"sql(
CREATE INDEX fleets_by_short_id ON fleets (substr(id, -8));
CREATE INDEX fleets_by_repository ON fleets (repository);
CREATE INDEX agents_by_fleet ON agents (fleet_id);
CREATE INDEX receipts_by_message ON receipts (message_id);
CREATE INDEX councils_by_repository ON councils (repository);
CREATE INDEX votes_by_council ON votes (message_id);
CREATE INDEX timeline_by_time ON timeline (ts);
CREATE INDEX timeline_by_fleet ON timeline (fleet_id, ts);
)sql";

}  // namespace

void create_tables(sqlite::Database& database) {
  database.execute(table_definitions);
  database.execute(fmt::format("PRAGMA user_version = {}", version).c_str());
  database.run("INSERT INTO projected VALUES (0, ?)", eventlog::Frontier{}.root().hex());
}

void create_query_indexes(sqlite::Database& database) { database.execute(index_definitions); }

}  // namespace meshledger::projections
