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
     .meaning =
         "The ledger's folder. `--ledger` overrides it. If neither it nor `MESHFLEET_DB_FILE` is "
         "set, the folder is `$XDG_DATA_HOME/meshledger`, else `~/.local/share/meshledger`"},
    forms::path};

inline constexpr Setting meshfleet_database{
    {.name = "MESHFLEET_DB_FILE",
     .meaning = "MeshFleet's database, which a new ledger imports. Unless another folder is named, "
                "the ledger is this path with `.ledger` added"},
    forms::path};

inline constexpr Setting meshfleet_legacy_file{
    {.name = "MESHFLEET_DATA_FILE",
     .meaning = "MeshFleet's legacy JSON, which a new ledger imports if there is no database",
     .has_older_name = true},
    forms::path};

inline constexpr Setting imports{
    {.name = "MESHLEDGER_IMPORT",
     .meaning = "Set to 0 to stop a new ledger from importing MeshFleet's",
     .usual = "1"},
    forms::flag};

inline constexpr Setting is_child{
    {.name = "AGENT_MESH_CHILD",
     .meaning = "Set to 1 for the same effect as `MESHLEDGER_IMPORT=0`. meshledger sets it for its "
                "workers",
     .usual = "0"},
    forms::flag};

inline constexpr Setting keys{
    {.name = "MESHLEDGER_KEY_DIR",
     .meaning = "The folder of the keys that sign checkpoints and ballots. If unset, "
                "`$XDG_CONFIG_HOME/meshledger/keys`, else `~/.config/meshledger/keys`"},
    forms::path};

// Who a process is.

inline constexpr Setting token{
    {.name = "MESHLEDGER_TOKEN", .meaning = "The token of the agent that this process acts as"},
    forms::verbatim};

inline constexpr Setting address{
    {.name = "MESHLEDGER_AGENT",
     .meaning = "The fleet and name of the joined agent that this process acts as, such as "
                "`team/alice`. `MESHLEDGER_TOKEN` overrides it"},
    forms::address};

// The tools.

inline constexpr Setting serves_unasked{
    {.name = "MESHFLEET_MCP",
     .meaning = "Set to 1 to make `meshledger` without a subcommand run `meshledger mcp`",
     .usual = "0"},
    forms::flag};

inline constexpr Setting is_compact{{.name = "MESHFLEET_COMPACT_CATALOG",
                                     .meaning = "Set to 1 to list only MeshFleet's tools, without "
                                                "`verify_ledger_v2` and the three advice tools",
                                     .usual = "0"},
                                    forms::flag};

inline constexpr Setting lists_advisers{
    {.name = "MESHFLEET_ROUTE_ADVISOR",
     .meaning = "Set to 1 to keep the advice tools in the list of `MESHFLEET_COMPACT_CATALOG`",
     .usual = "0"},
    forms::flag};

inline constexpr Setting is_for_audit{
    {.name = "MESHFLEET_ACCESS_PROFILE",
     .meaning =
         "Set to `audit` to serve only `ping` and the advice tools, on an empty temporary ledger"},
    forms::audit_profile};

inline constexpr Setting isolation_root{
    {.name = "MESHFLEET_ISOLATION_ROOT",
     .meaning = "The folder in which the `audit` profile creates its temporary ledger. If unset, "
                "`$TMPDIR`"},
    forms::existing_folder};

inline constexpr Setting taxonomy{
    {.name = "MESHFLEET_TAXONOMY",
     .meaning = "A tree of skills for `route_work`, as JSON or as the path of a JSON file",
     .has_older_name = true},
    forms::taxonomy};

// Workers.

inline constexpr Setting default_runtime{
    {.name = "MESHLEDGER_DEFAULT_RUNTIME",
     .meaning = "The runtime of a worker for which no `runtime` is given",
     .usual = "opencode-cli"},
    forms::word};

inline constexpr Setting most_running{
    {.name = "MESHLEDGER_MAX_WORKERS",
     .meaning = "How many workers may run at once. Further workers are queued",
     .usual = "32"},
    forms::positive_count};

inline constexpr Setting most_running_by_runtime{
    {.name = "MESHLEDGER_MAX_WORKERS_PER_RUNTIME",
     .meaning =
         "How many workers of each runtime may run at once, such as `claude-cli=2,codex-cli=4`"},
    forms::counts};

inline constexpr Setting depth_limit{
    {.name = "MESHLEDGER_MAX_DEPTH",
     .meaning = "How many levels deep workers may spawn workers or nest tasks. Workers that the "
                "operator starts are at level 1",
     .usual = "3"},
    forms::positive_count};

inline constexpr Setting timeout{
    {.name = "MESHFLEET_AGENT_TIMEOUT_MS",
     .meaning =
         "The time limit of a worker, across all its retries. `set_fleet_timeout` overrides it",
     .has_older_name = true},
    forms::timeout};

inline constexpr Setting longest_silence{
    {.name = "MESHLEDGER_IDLE_TIMEOUT_MS",
     .meaning = "A worker that writes no output for this long is stopped, even if its time limit "
                "has not passed",
     .usual = "1800000"},
    forms::timeout};

inline constexpr Setting retry_base{
    {.name = "MESHFLEET_RETRY_BASE_MS",
     .meaning = "The first retry waits twice this long, and the second four times",
     .usual = "1000",
     .has_older_name = true},
    forms::delay};

inline constexpr Setting failover{
    {.name = "MESHLEDGER_FAILOVER",
     .meaning =
         "The runtimes to try when a worker's provider refuses it, such as `claude-cli,codex-cli`"},
    forms::words};

inline constexpr Setting roots{
    {.name = "MESHLEDGER_ROOTS",
     .meaning = "Folders outside the server's repository that a worker's `cwd` may be in, as "
                "absolute paths separated by `:`"},
    forms::roots};

inline constexpr Setting workspaces{
    {.name = "MESHLEDGER_WORKSPACES",
     .meaning = "The folders that a `workspace_binding` can name, such as `web=/srv/web,here`. A "
                "name without a path means the server's directory"},
    forms::places};

inline constexpr Setting meshfleet_workspaces{
    {.name = "MESHFLEET_CLAUDE_WORKSPACE_BINDINGS",
     .meaning = "More names for `workspace_binding`, in the format of `MESHLEDGER_WORKSPACES`"},
    forms::places};

inline constexpr Setting uses_sandbox{
    {.name = "MESHLEDGER_SANDBOX",
     .meaning = "Set to `off` to run a project's setup and tests without bubblewrap, with all your "
                "rights. Each such run is recorded as unsandboxed. An agent cannot set it",
     .usual = "on"},
    forms::flag};

inline constexpr Setting shares_ssh_agent{
    {.name = "MESHLEDGER_SHARE_SSH_AGENT",
     .meaning = "Set to 1 to pass `SSH_AUTH_SOCK` to workers, which can then log in and sign with "
                "the keys in your SSH agent. An agent cannot set it",
     .usual = "0"},
    forms::flag};

inline constexpr Setting prices{
    {.name = "MESHLEDGER_PRICES",
     .meaning = "The YAML file of prices for models whose host gives no cost. If unset, "
                "`prices.yaml` in `$XDG_CONFIG_HOME/meshledger`, else in `~/.config/meshledger`. "
                "An agent cannot set it"},
    forms::path_from_here};

// Task graphs.

inline constexpr Setting graph_concurrency{
    {.name = "MESHLEDGER_GRAPH_CONCURRENCY",
     .meaning = "How many tasks of a goal run at once. A call's `max_concurrency` overrides it, up "
                "to `MESHLEDGER_MAX_WORKERS`",
     .usual = "4"},
    forms::count_up_to<limits::permits_per_run>};

inline constexpr Setting graph_tasks{
    {.name = "MESHLEDGER_GRAPH_MAX_TASKS",
     .meaning = "How many tasks a goal may have, including nested tasks. At most 10000",
     .usual = "64"},
    forms::count_up_to<limits::tasks_per_run>};

inline constexpr Setting graph_timeout{
    {.name = "MESHLEDGER_GRAPH_TIMEOUT_MS",
     .meaning = "The time limit of a whole goal. A call's `run_timeout_ms` can only shorten it"},
    forms::timeout};

inline constexpr Setting graph_failure_mode{
    {.name = "MESHLEDGER_GRAPH_FAILURE_MODE",
     .meaning = "The `failure_mode` of a goal that gives none: `collect_all` or `fail_fast`",
     .usual = "collect_all"},
    forms::failure_mode};

// HTTP, A2A and file mailboxes.

inline constexpr Setting http_host{
    {.name = "MESHFLEET_SSE_HOST",
     .meaning = "The address of the HTTP listener. `--host` overrides it",
     .usual = "127.0.0.1"},
    forms::word};

inline constexpr Setting http_port{
    {.name = "MESHFLEET_SSE_PORT",
     .meaning = "The port of the HTTP listener, or 0 for any free port. `--port` overrides it. If "
                "this is set, `meshledger mcp` listens as soon as it starts",
     .usual = "13579"},
    forms::port};

inline constexpr Setting http_token{
    {.name = "MESHFLEET_SSE_TOKEN",
     .meaning = "The operator's bearer token for HTTP. If neither it nor `MESHFLEET_AUTH_TOKEN` is "
                "set, the token is in the file `http-token` in the ledger's folder"},
    forms::bearer_token};

inline constexpr Setting older_http_token{
    {.name = "MESHFLEET_AUTH_TOKEN",
     .meaning = "The same as `MESHFLEET_SSE_TOKEN`, which overrides it",
     .has_older_name = true},
    forms::bearer_token};

inline constexpr Setting most_event_streams{
    {.name = "MESHFLEET_MAX_EVENT_STREAM_CONNECTIONS",
     .meaning = "How many `/events/stream` connections one listener accepts at once",
     .usual = "20"},
    forms::positive_count};

inline constexpr Setting a2a_file{
    {.name = "MESHLEDGER_A2A_FILE",
     .meaning = "The YAML file that lists the A2A agents to serve and to delegate to. If unset, "
                "`a2a.yaml` in `$XDG_CONFIG_HOME/meshledger`, else in `~/.config/meshledger`"},
    forms::path_from_here};

inline constexpr Setting mail_root{
    {.name = "MESHLEDGER_MAIL_DIR",
     .meaning = "The folder that holds all file mailboxes. If unset, `~/.agent-message`"},
    forms::path_from_here};

inline constexpr Setting mailbox{{.name = "MESHLEDGER_MAILBOX",
                                  .meaning = "Your mailbox, for a `mail` command that names none. "
                                             "If unset, the name in `MESHLEDGER_AGENT`"},
                                 forms::word};

// Discussions.

inline constexpr Setting wakes_per_hour{
    {.name = "MESHFLEET_AGENT_WAKE_QUOTA_PER_HOUR",
     .meaning = "How many times in an hour one agent may be started for a turn in a discussion",
     .usual = "60"},
    forms::count};

inline constexpr Setting forbids_waking{
    {.name = "MESHFLEET_GLOBAL_KILL_SWITCH",
     .meaning = "Set to 1 to refuse to start any agent for a turn in a discussion",
     .usual = "0"},
    forms::flag};

inline constexpr Setting escalates{
    {.name = "MESHFLEET_ESCALATE_ON_BUDGET_EXHAUSTION",
     .meaning = "Set to 0 to record no `escalate_human` when a discussion runs out of turns",
     .usual = "1"},
    forms::flag};

// Runtimes.

inline constexpr Setting opencode{
    {.name = "MESHFLEET_OPENCODE_COMMAND",
     .meaning = "The program that the runtime `opencode-cli` starts: a name on `PATH`, or a path",
     .usual = "opencode"},
    forms::verbatim};

inline constexpr Setting opencode_namespace{
    {.name = "MESHFLEET_OPENCODE_PROVIDER_NAMESPACE",
     .meaning = "A provider prefix for the model name that is passed to OpenCode",
     .has_older_name = true},
    forms::word};

inline constexpr Setting opencode_database{
    {.name = "MESHFLEET_OPENCODE_SESSION_DB",
     .meaning = "OpenCode's database. If the provider namespace is also set, the database is read "
                "to confirm which model ran",
     .has_older_name = true},
    forms::path};

inline constexpr Setting claude{{.name = "MESHFLEET_CLAUDE_COMMAND",
                                 .meaning = "The program that the runtime `claude-cli` starts",
                                 .usual = "claude"},
                                forms::verbatim};

inline constexpr Setting codex{{.name = "MESHLEDGER_CODEX_COMMAND",
                                .meaning = "The program that the runtime `codex-cli` starts",
                                .usual = "codex"},
                               forms::verbatim};

inline constexpr Setting command{
    {.name = "MESHLEDGER_COMMAND",
     .meaning =
         "A program and its arguments, as a JSON array. Setting it enables the runtime `command`"},
    forms::command_line};

inline constexpr Setting acp_agents{
    {.name = "MESHLEDGER_ACP_AGENTS",
     .meaning = "Agents that speak the Agent Client Protocol, as JSON such as "
                "`{\"goose\": [\"goose\", \"acp\"]}`. Each becomes the runtime `acp:NAME`"},
    forms::acp_agents};

inline constexpr Setting permission_timeout{
    {.name = "MESHLEDGER_PERMISSION_TIMEOUT_MS",
     .meaning = "How long an ACP agent waits for a person to allow what its `access` does not "
                "cover. With 0 nobody is asked, and the request is denied",
     .usual = "120000"},
    forms::delay};

inline constexpr Setting minimax{
    {.name = "MESHFLEET_MINIMAX_COMMAND",
     .meaning =
         "The program that the runtime `minimax-cli` starts. Setting it enables that runtime"},
    forms::verbatim};

inline constexpr Setting minimax_version{
    {.name = "MESHFLEET_MINIMAX_VERSION",
     .meaning = "A version label such as `1.2.0`. Required with `MESHFLEET_MINIMAX_COMMAND`"},
    forms::version_label};

inline constexpr Setting grok{
    {.name = "MESHFLEET_GROK_COMMAND",
     .meaning = "The program that the runtime `grok-cli` starts. Setting it enables that runtime"},
    forms::verbatim};

inline constexpr Setting grok_version{
    {.name = "MESHFLEET_GROK_VERSION",
     .meaning = "A version label such as `1.2.0`. Required with `MESHFLEET_GROK_COMMAND`"},
    forms::version_label};

// clang-format off
inline constexpr auto all = std::to_array<const Variable*>({
    &ledger, &meshfleet_database, &meshfleet_legacy_file, &imports, &is_child, &keys,
    &token, &address,
    &serves_unasked, &is_compact, &lists_advisers, &is_for_audit, &isolation_root, &taxonomy,
    &default_runtime, &most_running, &most_running_by_runtime, &depth_limit, &timeout,
    &longest_silence, &retry_base, &failover, &roots, &workspaces, &meshfleet_workspaces,
    &uses_sandbox, &shares_ssh_agent, &prices,
    &graph_concurrency, &graph_tasks, &graph_timeout, &graph_failure_mode,
    &http_host, &http_port, &http_token, &older_http_token, &most_event_streams, &a2a_file,
    &mail_root, &mailbox,
    &wakes_per_hour, &forbids_waking, &escalates,
    &opencode, &opencode_namespace, &opencode_database, &claude, &codex, &command, &acp_agents,
    &permission_timeout, &minimax, &minimax_version, &grok, &grok_version,
});
// clang-format on

}  // namespace meshledger::settings
