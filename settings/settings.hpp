#pragma once

#include <array>

#include "schema/limits.hpp"
#include "settings/setting.hpp"

/// Every setting: its name, meaning, default and form. No other file reads one from the
/// environment, and `meshledger settings` prints docs/reference/settings.md from this.
namespace meshledger::settings {

// The ledger.

inline constexpr Setting ledger{
    {.name = "MESHLEDGER_DIR",
     .meaning = "The ledger's folder, unless `--ledger` names it. Without either, or the next, it "
                "is `$XDG_DATA_HOME/meshledger`, else `~/.local/share/meshledger`"},
    forms::path};

inline constexpr Setting meshfleet_database{
    {.name = "MESHFLEET_DB_FILE",
     .meaning = "MeshFleet's database, which a new ledger imports. The ledger is then this path "
                "with `.ledger` added"},
    forms::path};

inline constexpr Setting meshfleet_legacy_file{
    {.name = "MESHFLEET_DATA_FILE",
     .meaning = "MeshFleet's legacy JSON, which a new ledger imports if there is no database",
     .has_older_name = true},
    forms::path};

inline constexpr Setting imports{{.name = "MESHLEDGER_IMPORT",
                                  .meaning = "0 keeps a new ledger from importing MeshFleet's",
                                  .usual = "1"},
                                 forms::flag};

inline constexpr Setting is_child{
    {.name = "AGENT_MESH_CHILD", .meaning = "1 does the same. Workers are given it", .usual = "0"},
    forms::flag};

inline constexpr Setting keys{
    {.name = "MESHLEDGER_KEY_DIR",
     .meaning = "The folder of signing keys. Without it, `$XDG_CONFIG_HOME/meshledger/keys`, else "
                "`~/.config/meshledger/keys`"},
    forms::path};

// Who a process is.

inline constexpr Setting token{
    {.name = "MESHLEDGER_TOKEN", .meaning = "The token of the agent that this process acts as"},
    forms::verbatim};

inline constexpr Setting address{
    {.name = "MESHLEDGER_AGENT",
     .meaning = "As `team/alice`: the joined agent that it acts as, if it has no token"},
    forms::address};

// The tools.

inline constexpr Setting serves_unasked{
    {.name = "MESHFLEET_MCP",
     .meaning = "1 makes `meshledger` without a subcommand `meshledger mcp`",
     .usual = "0"},
    forms::flag};

inline constexpr Setting is_compact{
    {.name = "MESHFLEET_COMPACT_CATALOG",
     .meaning = "1 lists only MeshFleet's tools, without `verify_ledger_v2` and the three advisers",
     .usual = "0"},
    forms::flag};

inline constexpr Setting lists_advisers{{.name = "MESHFLEET_ROUTE_ADVISOR",
                                         .meaning = "1 keeps the advisers in that list",
                                         .usual = "0"},
                                        forms::flag};

inline constexpr Setting is_for_audit{
    {.name = "MESHFLEET_ACCESS_PROFILE",
     .meaning = "`audit` serves only `ping` and the advisers, on an empty temporary ledger"},
    forms::audit_profile};

inline constexpr Setting isolation_root{
    {.name = "MESHFLEET_ISOLATION_ROOT",
     .meaning = "Where that ledger lies. Without it, in `$TMPDIR`"},
    forms::existing_folder};

inline constexpr Setting taxonomy{
    {.name = "MESHFLEET_TAXONOMY",
     .meaning = "A tree of skills for `route_work`: JSON, or the path of a file of it",
     .has_older_name = true},
    forms::taxonomy};

// Workers.

inline constexpr Setting default_runtime{{.name = "MESHLEDGER_DEFAULT_RUNTIME",
                                          .meaning = "For an agent that names none",
                                          .usual = "opencode-cli"},
                                         forms::word};

inline constexpr Setting most_running{
    {.name = "MESHLEDGER_MAX_WORKERS", .meaning = "Workers running at once", .usual = "32"},
    forms::positive_count};

inline constexpr Setting most_running_by_runtime{
    {.name = "MESHLEDGER_MAX_WORKERS_PER_RUNTIME", .meaning = "As `claude-cli=2,codex-cli=4`"},
    forms::counts};

inline constexpr Setting depth_limit{
    {.name = "MESHLEDGER_MAX_DEPTH",
     .meaning =
         "How deep workers may spawn workers, or nest tasks. The operator's agents are at depth 1",
     .usual = "3"},
    forms::positive_count};

inline constexpr Setting timeout{
    {.name = "MESHFLEET_AGENT_TIMEOUT_MS",
     .meaning = "An agent's total time, where `set_fleet_timeout` has set none",
     .has_older_name = true},
    forms::timeout};

inline constexpr Setting longest_silence{
    {.name = "MESHLEDGER_IDLE_TIMEOUT_MS",
     .meaning = "The longest time without output, also under a total timeout",
     .usual = "1800000"},
    forms::timeout};

inline constexpr Setting retry_base{{.name = "MESHFLEET_RETRY_BASE_MS",
                                     .meaning = "A retry waits 2 and then 4 times this",
                                     .usual = "1000",
                                     .has_older_name = true},
                                    forms::delay};

inline constexpr Setting failover{
    {.name = "MESHLEDGER_FAILOVER",
     .meaning = "As `claude-cli,codex-cli`: where a task may go when its provider refuses it"},
    forms::words};

inline constexpr Setting roots{
    {.name = "MESHLEDGER_ROOTS",
     .meaning = "Absolute paths with `:` between them, in which a `cwd` may lie"},
    forms::roots};

inline constexpr Setting workspaces{
    {.name = "MESHLEDGER_WORKSPACES",
     .meaning = "As `web=/srv/web,here`: what a `workspace_binding` names. A bare name is the "
                "server's directory"},
    forms::places};

inline constexpr Setting meshfleet_workspaces{
    {.name = "MESHFLEET_CLAUDE_WORKSPACE_BINDINGS", .meaning = "More of the same"}, forms::places};

// Task graphs.

inline constexpr Setting graph_concurrency{
    {.name = "MESHLEDGER_GRAPH_CONCURRENCY",
     .meaning = "A goal's tasks running at once, unless its call says. A call may ask for up to "
                "`MESHLEDGER_MAX_WORKERS`",
     .usual = "4"},
    forms::count_up_to<limits::permits_per_run>};

inline constexpr Setting graph_tasks{
    {.name = "MESHLEDGER_GRAPH_MAX_TASKS",
     .meaning = "All of a goal's tasks, the nested ones too. At most 10000",
     .usual = "64"},
    forms::count_up_to<limits::tasks_per_run>};

inline constexpr Setting graph_timeout{{.name = "MESHLEDGER_GRAPH_TIMEOUT_MS",
                                        .meaning = "A goal's total time. A call may ask for less"},
                                       forms::timeout};

inline constexpr Setting graph_failure_mode{
    {.name = "MESHLEDGER_GRAPH_FAILURE_MODE",
     .meaning = "`collect_all` or `fail_fast`, for a call that names none",
     .usual = "collect_all"},
    forms::failure_mode};

// HTTP, A2A and file mailboxes.

inline constexpr Setting http_host{
    {.name = "MESHFLEET_SSE_HOST",
     .meaning = "The address that the HTTP listener binds, unless `--host` names it",
     .usual = "127.0.0.1"},
    forms::word};

inline constexpr Setting http_port{
    {.name = "MESHFLEET_SSE_PORT",
     .meaning =
         "Its port, unless `--port` names it; 0 is any free one. If this is set, `meshledger "
         "mcp` listens from its start",
     .usual = "13579"},
    forms::port};

inline constexpr Setting http_token{
    {.name = "MESHFLEET_SSE_TOKEN",
     .meaning = "The operator's bearer token. Without it or the next, the one in the ledger's file "
                "`http-token`"},
    forms::bearer_token};

inline constexpr Setting older_http_token{
    {.name = "MESHFLEET_AUTH_TOKEN", .meaning = "The same", .has_older_name = true},
    forms::bearer_token};

inline constexpr Setting most_event_streams{
    {.name = "MESHFLEET_MAX_EVENT_STREAM_CONNECTIONS",
     .meaning = "Streams of `/events/stream` open at once on one listener",
     .usual = "20"},
    forms::positive_count};

inline constexpr Setting a2a_file{
    {.name = "MESHLEDGER_A2A_FILE",
     .meaning = "The YAML file of served and remote agents. Without it, `a2a.yaml` in "
                "`$XDG_CONFIG_HOME/meshledger`, else in `~/.config/meshledger`"},
    forms::path_from_here};

inline constexpr Setting mail_root{
    {.name = "MESHLEDGER_MAIL_DIR",
     .meaning = "The folder of all file mailboxes. Without it, `~/.agent-message`"},
    forms::path_from_here};

inline constexpr Setting mailbox{
    {.name = "MESHLEDGER_MAILBOX",
     .meaning = "One's own mailbox, where a `mail` command names none. Without it, the name in "
                "`MESHLEDGER_AGENT`"},
    forms::word};

// Discussions.

inline constexpr Setting wakes_per_hour{{.name = "MESHFLEET_AGENT_WAKE_QUOTA_PER_HOUR",
                                         .meaning = "Discussion turns for one agent",
                                         .usual = "60"},
                                        forms::count};

inline constexpr Setting forbids_waking{
    {.name = "MESHFLEET_GLOBAL_KILL_SWITCH", .meaning = "1 refuses every wake", .usual = "0"},
    forms::flag};

inline constexpr Setting escalates{
    {.name = "MESHFLEET_ESCALATE_ON_BUDGET_EXHAUSTION",
     .meaning = "0 writes no `escalate_human` when a discussion runs out of turns",
     .usual = "1"},
    forms::flag};

// Runtimes.

inline constexpr Setting opencode{
    {.name = "MESHFLEET_OPENCODE_COMMAND",
     .meaning = "The program of `opencode-cli`: a name on `PATH`, or a path",
     .usual = "opencode"},
    forms::verbatim};

inline constexpr Setting opencode_namespace{
    {.name = "MESHFLEET_OPENCODE_PROVIDER_NAMESPACE",
     .meaning = "Goes before the model that OpenCode is given",
     .has_older_name = true},
    forms::word};

inline constexpr Setting opencode_database{
    {.name = "MESHFLEET_OPENCODE_SESSION_DB",
     .meaning = "With the namespace, OpenCode's database, as more evidence of the model",
     .has_older_name = true},
    forms::path};

inline constexpr Setting claude{{.name = "MESHFLEET_CLAUDE_COMMAND",
                                 .meaning = "The program of `claude-cli`",
                                 .usual = "claude"},
                                forms::verbatim};

inline constexpr Setting codex{
    {.name = "MESHLEDGER_CODEX_COMMAND", .meaning = "The program of `codex-cli`", .usual = "codex"},
    forms::verbatim};

inline constexpr Setting command{
    {.name = "MESHLEDGER_COMMAND",
     .meaning = "Enables `command`: a JSON array of your program and its arguments"},
    forms::command_line};

inline constexpr Setting minimax{
    {.name = "MESHFLEET_MINIMAX_COMMAND", .meaning = "Enables `minimax-cli`: its program"},
    forms::verbatim};

inline constexpr Setting minimax_version{
    {.name = "MESHFLEET_MINIMAX_VERSION", .meaning = "The label that it must come with"},
    forms::version_label};

inline constexpr Setting grok{
    {.name = "MESHFLEET_GROK_COMMAND", .meaning = "Enables `grok-cli`: its program"},
    forms::verbatim};

inline constexpr Setting grok_version{
    {.name = "MESHFLEET_GROK_VERSION", .meaning = "The label that it must come with"},
    forms::version_label};

// clang-format off
inline constexpr auto all = std::to_array<const Variable*>({
    &ledger, &meshfleet_database, &meshfleet_legacy_file, &imports, &is_child, &keys,
    &token, &address,
    &serves_unasked, &is_compact, &lists_advisers, &is_for_audit, &isolation_root, &taxonomy,
    &default_runtime, &most_running, &most_running_by_runtime, &depth_limit, &timeout,
    &longest_silence, &retry_base, &failover, &roots, &workspaces, &meshfleet_workspaces,
    &graph_concurrency, &graph_tasks, &graph_timeout, &graph_failure_mode,
    &http_host, &http_port, &http_token, &older_http_token, &most_event_streams, &a2a_file,
    &mail_root, &mailbox,
    &wakes_per_hour, &forbids_waking, &escalates,
    &opencode, &opencode_namespace, &opencode_database, &claude, &codex, &command, &minimax,
    &minimax_version, &grok, &grok_version,
});
// clang-format on

}  // namespace meshledger::settings
