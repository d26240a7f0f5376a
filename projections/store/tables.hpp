#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "platform/sqlite/sqlite.hpp"

namespace meshledger::projections {

/// Raised with any change to the tables, or to what an event puts in them. Older files are rebuilt.
inline constexpr std::int64_t version = 15;

struct Table {
  std::string_view name;
  /// How many of the first columns make up the primary key.
  int key_width;
  /// The columns that name a row to a person.
  std::array<std::string_view, 3> subject;
};

/// The tables that events fill.
inline constexpr std::array tables{
    Table{.name = "fleets", .key_width = 1, .subject = {"id"}},
    Table{.name = "agents", .key_width = 1, .subject = {"id"}},
    Table{.name = "joined_agents", .key_width = 1, .subject = {"agent_id", "name"}},
    Table{.name = "claims", .key_width = 1, .subject = {"agent_id", "pattern"}},
    Table{.name = "sessions", .key_width = 1, .subject = {"id"}},
    Table{.name = "prompts", .key_width = 1, .subject = {"agent_id", "session_id"}},
    Table{.name = "commands", .key_width = 1, .subject = {"agent_id", "session_id"}},
    Table{.name = "edits", .key_width = 1, .subject = {"agent_id", "path"}},
    Table{.name = "session_usage", .key_width = 1, .subject = {"agent_id", "session_id"}},
    Table{.name = "charges", .key_width = 3, .subject = {"attempt_id", "model"}},
    Table{.name = "budgets", .key_width = 2, .subject = {"kind", "id"}},
    Table{.name = "permissions", .key_width = 1, .subject = {"agent_id", "attempt_id"}},
    Table{.name = "imported_agents", .key_width = 1, .subject = {"agent_id"}},
    Table{.name = "attempts", .key_width = 1, .subject = {"id"}},
    Table{.name = "artifacts", .key_width = 2, .subject = {"attempt_id", "path"}},
    Table{.name = "diagnostics", .key_width = 2, .subject = {"attempt_id", "code"}},
    Table{.name = "worktrees", .key_width = 1, .subject = {"attempt_id"}},
    Table{.name = "changed_files", .key_width = 2, .subject = {"attempt_id", "path"}},
    Table{.name = "test_runs", .key_width = 1, .subject = {"id"}},
    Table{.name = "test_results", .key_width = 2, .subject = {"test_run_id", "name"}},
    Table{.name = "revisions", .key_width = 1, .subject = {"agent_id", "cause"}},
    Table{.name = "landings", .key_width = 1, .subject = {"id"}},
    Table{.name = "landing_authors", .key_width = 2, .subject = {"landing_id", "agent_id"}},
    Table{.name = "discards", .key_width = 1, .subject = {"branch"}},
    Table{.name = "messages", .key_width = 1, .subject = {"id"}},
    Table{.name = "message_repositories", .key_width = 1, .subject = {"message_id"}},
    Table{.name = "deliveries", .key_width = 2, .subject = {"message_id", "agent_id"}},
    Table{.name = "inboxes", .key_width = 2, .subject = {"agent_id", "message_id"}},
    Table{.name = "receipts", .key_width = 1, .subject = {"message_id", "agent_id", "action"}},
    Table{.name = "councils", .key_width = 1, .subject = {"message_id"}},
    Table{.name = "changes", .key_width = 1, .subject = {"message_id"}},
    Table{.name = "approvers", .key_width = 1, .subject = {"name"}},
    Table{.name = "voters", .key_width = 2, .subject = {"message_id", "agent_id"}},
    Table{.name = "pinned_keys", .key_width = 2, .subject = {"message_id", "name"}},
    Table{.name = "votes", .key_width = 1, .subject = {"message_id", "agent_id"}},
    Table{.name = "discussions", .key_width = 1, .subject = {"id"}},
    Table{.name = "wakes", .key_width = 1, .subject = {"attempt_id"}},
    Table{.name = "runs", .key_width = 1, .subject = {"id"}},
    Table{.name = "run_patches", .key_width = 1, .subject = {"run_id", "version"}},
    Table{.name = "graphs", .key_width = 1, .subject = {"id"}},
    Table{.name = "tasks", .key_width = 1, .subject = {"id"}},
    Table{.name = "task_reports", .key_width = 1, .subject = {"task_id", "attempt"}},
    Table{.name = "delegations", .key_width = 2, .subject = {"task_id", "attempt"}},
    Table{.name = "a2a_messages", .key_width = 1, .subject = {"task_id", "message_id"}},
    Table{.name = "letters", .key_width = 1, .subject = {"id", "recipient"}},
    Table{.name = "timeline", .key_width = 1, .subject = {"kind", "message_id"}},
    Table{.name = "capabilities", .key_width = 1, .subject = {"agent_id"}},
    Table{.name = "routing_outcomes", .key_width = 1, .subject = {"agent_id", "capability_key"}},
    Table{.name = "track_records", .key_width = 1, .subject = {"agent_id", "capability_key"}},
    Table{.name = "work_receipts", .key_width = 1, .subject = {"task_id", "run_id"}},
    Table{.name = "totals", .key_width = 1, .subject = {"name"}},
    Table{.name = "templates", .key_width = 1, .subject = {"name", "version"}},
    Table{.name = "remainders", .key_width = 1, .subject = {"collection", "key"}},
    Table{.name = "redactions", .key_width = 1, .subject = {"event"}},
};

/// Gives an empty database the tables of an empty log.
void create_tables(sqlite::Database& database);

/// Adds the indexes that only queries need, which a replay does without.
void create_query_indexes(sqlite::Database& database);

}  // namespace meshledger::projections
