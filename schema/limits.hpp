#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "platform/limits.hpp"
#include "schema/rule_limits.hpp"

/// The product's bounds that no rule reads, and that may therefore change, each with its reason.
/// docs/reference/limits.md lists those that callers meet.
namespace meshledger::limits {

// What a request may hold.

/// MeshFleet's bound on a model's name.
inline constexpr std::size_t model_bytes = 256;
/// MeshFleet's bound on a prompt that goes to a worker's standard input.
inline constexpr std::size_t prompt_bytes = mebibyte;
/// MeshFleet's bound on one `send_messages`.
inline constexpr std::size_t messages_per_batch = 1000;
/// One spawn is one commit, and writes a file for each agent under the write lock.
inline constexpr std::size_t agents_per_spawn = 500;
/// First-parent commits in one change, which is how far the gate looks for the start of a range.
inline constexpr std::uint32_t commits_per_change = 1000;
/// The longest run that is tried as a regrouped change. Each length costs a diff of every commit
/// that has no council.
inline constexpr std::size_t regrouped_commits = 12;
/// Room for a full batch of full payloads, with its keys and some escapes.
inline constexpr std::size_t line_bytes = 80 * mebibyte;
/// MeshFleet's bound on a timeout, which is that of a JavaScript timer.
inline constexpr std::chrono::milliseconds longest_timeout{2'147'483'647};
/// Hosts give up on a call after 60 s.
inline constexpr std::chrono::milliseconds longest_wait{50'000};
/// A new pattern is compared with every live one of its repository, under the write lock.
inline constexpr std::size_t paths_per_claim = 200;
/// A claim's reason is shown to all who run into it.
inline constexpr std::size_t reason_bytes = 500;
/// A joined agent may vanish without leaving, and then only the end of its claim frees its files.
inline constexpr std::chrono::milliseconds usual_claim = std::chrono::hours{1};
/// Each word of a search reads a list from the index.
inline constexpr std::size_t search_bytes = 1000;
/// Routing reads every skill of every agent. One skill may be as long as a role.
inline constexpr std::size_t skills_per_capability = 256;
/// MeshFleet's bound on a template.
inline constexpr std::size_t agents_per_template = 32;
/// A work receipt's evidence is hashed, so it is no free text: a handle is a path or a URL.
inline constexpr std::size_t evidence_per_receipt = 1000;
inline constexpr std::size_t handle_bytes = 4096;

// What a file may hold.

/// A MeshFleet ledger is read whole, into several times its size of memory.
inline constexpr std::size_t document_bytes = 2048 * mebibyte;
/// toml++ recurses on each part of a dotted key, and a project's settings have a few dozen.
inline constexpr std::size_t toml_values = 10'000;
/// An exported event. The largest is an ending, with a mebibyte of output and its lists of files.
inline constexpr std::size_t event_line_bytes = 256 * mebibyte;
/// A checkpoint or a key, with room for the signatures of witnesses.
inline constexpr std::size_t note_bytes = 64 * kibibyte;
/// Room for a policy that pins as many approvers as a council can seat.
inline constexpr std::size_t policy_bytes = 256 * kibibyte;
/// Under a policy's `paths`, with braces expanded. Each is compared with every file of a change.
inline constexpr std::size_t patterns_per_policy = 1000;
/// Room for a note of the largest size from each voter of the largest council, several times.
inline constexpr std::size_t proof_bytes = 256 * mebibyte;
/// An SSH agent that takes longer to sign is waiting for a person.
inline constexpr std::chrono::seconds unattended_signature{5};
/// An agent host's settings, and what the host tells a hook, which may quote a tool's whole result.
inline constexpr std::size_t host_file_bytes = 4 * mebibyte;
/// What `init` keeps so as to undo its work: each file that it edited, as it was and as it became.
inline constexpr std::size_t installation_bytes = 32 * host_file_bytes;
/// Of each kind of name that a shell completes. Nobody reads more, and typing on finds the rest.
inline constexpr std::size_t offered_names = 50;
inline constexpr std::size_t hook_input_bytes = 256 * mebibyte;
/// The start of a premade agent's file, in which its front matter must end.
inline constexpr std::size_t front_matter_bytes = 64 * kibibyte;
/// A server reads the whole taxonomy when it starts.
inline constexpr std::size_t taxonomy_bytes = mebibyte;
/// MeshFleet's bound on RoutePlane's catalog, and on a report of fleetbudget.
inline constexpr std::size_t advice_source_bytes = mebibyte;
/// Room for the largest snapshot and policies that the schemas of `advise` allow.
inline constexpr std::size_t advice_input_bytes = 32 * mebibyte;
/// OpenSSL reads none longer from a terminal.
inline constexpr std::size_t passphrase_bytes = 1000;
/// How much of a patch an approver is shown. More would scroll the proposal out of a terminal.
inline constexpr std::size_t shown_patch_lines = 2000;
inline constexpr std::size_t shown_patch_bytes = 256 * kibibyte;

// Workers.

/// Without a reset time, the first wait is so many times MESHFLEET_RETRY_BASE_MS, and doubles so
/// often: by default from 30 seconds to 32 minutes.
inline constexpr std::uint32_t first_provider_wait = 30;
inline constexpr std::uint32_t provider_wait_doublings = 6;
/// No plan's window is longer than a month, so a later reset time is a misreading.
inline constexpr std::chrono::days longest_provider_wait{32};
/// Each attempt being started holds a descriptor, and a process commonly gets 1,024.
inline constexpr std::size_t starts_per_commit = 100;
/// From SIGTERM to SIGKILL: enough for a host to save its session.
inline constexpr std::chrono::milliseconds stop_grace{1000};
/// SIGKILL cannot end another user's process, or one stuck in the kernel, so trying has an end.
inline constexpr std::chrono::milliseconds kill_timeout{5000};
/// How long a call waits for a worker that was told to stop.
inline constexpr auto stop_timeout = stop_grace + kill_timeout + std::chrono::seconds{2};
/// The least time between two looks of a supervisor at a busy log, so that sends stay cheap.
inline constexpr std::chrono::milliseconds supervisor_poll_interval{50};
/// How long a supervisor keeps trying to record an outcome, as on a full disk.
inline constexpr std::chrono::minutes recording_timeout{10};
/// How much of a worker's answer is stored in the log. All of it stays in the attempt's folder.
inline constexpr std::size_t output_bytes = mebibyte;
/// How much of each of its two streams is kept, so that an endless loop cannot fill the disk.
inline constexpr std::uint64_t stream_file_bytes = 1024 * mebibyte;
/// Changes from one stream to the other that are noted, at 16 bytes each. A view reads them all.
inline constexpr std::size_t stream_marks = 250'000;
/// A line of a host's log. Longer ones are kept in the file, and not read.
inline constexpr std::size_t log_line_bytes = 64 * kibibyte;
/// How much of the end of a worker's standard error is quoted when it fails.
inline constexpr std::size_t remark_bytes = 1500;
/// A result file holds a summary and some paths.
inline constexpr std::size_t result_file_bytes = mebibyte;
/// Artifacts, and changed files, that one outcome lists.
inline constexpr std::size_t listed_files = 1000;
/// Files that an error names when a worker's work cannot be committed. The rest are counted.
inline constexpr std::size_t named_unfit_files = 20;
/// How much of a changed file is searched for conflict markers. Nobody merges a longer text.
inline constexpr std::size_t marker_search_bytes = 64 * mebibyte;
/// Commits that `clean` tries as the squash of a branch. Each costs a merge.
inline constexpr std::size_t squash_candidates = 200;
/// MeshFleet's bounds on an agent's diagnostics: how many, and their size together.
inline constexpr std::size_t diagnostics = 16;
inline constexpr std::size_t diagnostic_bytes = 2000;
/// A shorter value would match ordinary text, and the longest has room for any private key.
inline constexpr std::size_t shortest_secret_bytes = 6;
inline constexpr std::size_t longest_secret_bytes = 16 * kibibyte;
/// How long `redact --matching` waits for other processes to close the ledger, as a supervisor does
/// a moment after its worker has ended.
inline constexpr std::chrono::seconds compaction_timeout{3};
/// Peers named in a prompt, which lands in a model's context.
inline constexpr std::size_t peers_per_prompt = 50;
/// The age at which MeshFleet takes a running fleet for stuck.
inline constexpr std::chrono::hours stuck_fleet_age{24};

// Budgets and costs.

/// The most that a budget may be. A larger figure is a slip, such as tokens given as dollars.
inline constexpr std::int64_t budget_dollars = 1'000'000;
inline constexpr std::int64_t budget_tokens = 1'000'000'000'000;
/// How often a supervisor looks for usage that its host does not put in its stream.
inline constexpr std::chrono::milliseconds usage_poll_interval{100};
/// The least time between two charges of one attempt, each of which is a commit.
inline constexpr std::chrono::milliseconds charge_interval{50};
/// How long a host whose model has finished may take to exit, once its budget is exhausted.
inline constexpr std::chrono::seconds exit_grace{5};
/// A host that has made so many tool calls and told of no usage is not being counted.
inline constexpr std::size_t unmetered_tool_calls = 25;
/// The models of one attempt that are counted apart.
inline constexpr std::size_t models_per_attempt = 16;
inline constexpr std::size_t price_table_bytes = mebibyte;
/// The newest commits in which `cost` looks for the lines of sessions. Each costs a diff.
inline constexpr std::size_t commits_per_cost_report = 1000;
/// What the page's chart covers.
inline constexpr std::chrono::days charted_period{30};
/// A worker whose last so many tool calls were the same, and all failed, is shown as stuck.
inline constexpr std::size_t stuck_repeats = 5;

// The Agent Client Protocol.

/// How long an agent may take to start and open its session, with 32 starting on a small machine.
inline constexpr std::chrono::seconds acp_setup_timeout{120};
/// An agent that writes more lines or bytes than these in one period is flooding. The fastest
/// models stream a third as many pieces.
inline constexpr std::chrono::seconds flood_period{10};
inline constexpr std::size_t flood_lines = 30'000;
inline constexpr std::size_t flood_bytes = 64 * mebibyte;
/// Our replies that an agent has not read, beyond its prompt.
inline constexpr std::size_t unread_reply_bytes = mebibyte;
/// Tool calls under way at once, and requests for permission that wait for an answer.
inline constexpr std::size_t open_tool_calls = 256;
/// Requests for permission in one attempt, each of which is a commit.
inline constexpr std::size_t permissions_per_attempt = 5000;
/// A longer request is denied, since a person would not read it and the log would not keep it.
inline constexpr std::size_t permission_request_bytes = 8000;

// Sessions, and who wrote a line.

/// A hook gives up after this long, as when the ledger stays locked, so that its host goes on.
inline constexpr std::chrono::seconds hook_timeout{5};
/// How long a hook waits for mail with which to wake its session. The next turn starts another.
inline constexpr std::chrono::hours longest_idle_wait{24};
/// How often that hook looks whether the session has gone idle, or its host has died.
inline constexpr std::chrono::milliseconds idle_poll{500};
/// The most that `max_wakes` may be. Each wake is a turn that the user pays for and did not ask
/// for.
inline constexpr std::uint32_t most_wakes = 100;
/// What the log keeps of a prompt and of a command. A longer one holds a pasted file.
inline constexpr std::size_t recorded_prompt_bytes = 64 * kibibyte;
inline constexpr std::size_t recorded_command_bytes = 2000;
/// A worker's tool calls that its supervisor remembers until the attempt ends, and their text.
inline constexpr std::size_t remembered_tool_calls = 10'000;
inline constexpr std::size_t remembered_tool_bytes = 32 * mebibyte;
/// A larger file was generated, and its lines are not attributed.
inline constexpr std::size_t attributed_file_bytes = 2 * mebibyte;
/// What one look at a checkout reads. A command that changes more is a build or an installation.
inline constexpr std::size_t files_per_look = 1000;
inline constexpr std::size_t bytes_per_look = 16 * mebibyte;
/// The neighbours that are kept on each side of an edit's lines, and the lines that it is found by.
inline constexpr std::size_t context_lines = 3;
inline constexpr std::size_t anchors_per_edit = 4;
/// What `why` lists of an agent's mail and prompts, of the authors of some lines, and of
/// where the lines of each lie.
inline constexpr std::size_t explained_messages = 5;
inline constexpr std::size_t explained_prompts = 3;
inline constexpr std::size_t explained_parts = 10;
inline constexpr std::size_t explained_ranges = 20;
/// The commits whose files are held in memory at once.
inline constexpr std::size_t commits_per_attribution = 50;

// Task graphs.

/// The criteria, constraints or outputs in one list. With these a prompt stays within its bound.
inline constexpr std::size_t criteria = 64;
inline constexpr std::size_t criterion_bytes = 2000;
/// GoalMesh's bounds, in UTF-16 units: on a report as compact JSON, on a result's text, and on each
/// summary in a text that is abridged.
inline constexpr std::size_t report_characters = 12'000;
inline constexpr std::size_t result_characters = 50'000;
inline constexpr std::size_t abridged_characters = 500;
/// Zhin's bounds on a result in a status, and on the name that `spawn_task` takes from its task.
inline constexpr std::size_t status_characters = 200;
inline constexpr std::size_t task_name_characters = 80;
/// How long a task stays claimed without a word from its holder, unless the claim says.
inline constexpr std::chrono::milliseconds usual_lease = std::chrono::minutes{30};
/// What `context: fork` passes on, and how far back in the log it looks under the write lock.
inline constexpr std::size_t forked_messages = 10;
inline constexpr std::uint64_t forked_events = 2000;
/// The least time between two drawings of a run's tree.
inline constexpr std::chrono::milliseconds redraw_interval{50};
/// Room for a goal of the most tasks.
inline constexpr std::size_t goal_file_bytes = 16 * mebibyte;

// The HTTP listener.

/// MeshFleet's bound on the body of a local A2A task.
inline constexpr std::size_t local_task_bytes = 128 * kibibyte;
/// The body of an A2A request: a full prompt, with escapes. That of /mcp is as long as a line.
inline constexpr std::size_t a2a_request_bytes = 4 * mebibyte;
/// The body of an action on the web page: a full payload, with escapes.
inline constexpr std::size_t page_action_bytes = 512 * kibibyte;
/// MeshFleet's bound on the streams of one inbox.
inline constexpr std::size_t streams_per_inbox = 5;
/// A stream of the log is given no more while it has this much unsent. The log is its buffer.
inline constexpr std::size_t stream_backlog_bytes = 32 * kibibyte;
/// How many events a stream passes before the others, and all requests, have had their turn.
inline constexpr std::size_t stream_events_per_turn = 256;
/// MCP sessions over HTTP. Few clients end theirs, so the longest unused makes room for a new one.
inline constexpr std::size_t http_sessions = 1000;
/// The runs of one answer to Zhin's route, which come with all their tasks and events.
inline constexpr std::int64_t listed_runs = 100;

// A2A.

inline constexpr std::size_t a2a_file_bytes = mebibyte;
/// Agents of each kind in that file, and parts in one message.
inline constexpr std::size_t a2a_agents = 1000;
inline constexpr std::size_t a2a_parts = 100;
/// The protocol's usual and largest page of tasks.
inline constexpr std::size_t usual_a2a_page = 50;
inline constexpr std::size_t largest_a2a_page = 100;
/// One answer of a remote agent, or one event of its stream.
inline constexpr std::size_t remote_answer_bytes = 16 * mebibyte;
/// Zhin's bound on a remote agent's result.
inline constexpr std::size_t remote_result_characters = 4000;
/// How long a remote agent may be silent. After that on a stream, it is polled.
inline constexpr std::chrono::seconds remote_timeout{60};
/// The pause between two polls doubles from the first of these to Zhin's.
inline constexpr std::chrono::milliseconds first_remote_poll{250};
inline constexpr std::chrono::milliseconds longest_remote_poll{15'000};
/// Tries at passing a cancellation on, with those pauses between them.
inline constexpr int remote_cancel_tries = 8;
/// Remote tasks under way at once, each with a process here. The others wait their turn.
inline constexpr std::size_t delegates = 64;
/// How often a delegate that waits for its remote agent looks whether its task is still wanted.
inline constexpr std::chrono::milliseconds delegate_poll_interval{200};

// File mailboxes.

inline constexpr std::size_t letter_bytes = mebibyte;
inline constexpr std::size_t mailbox_name_bytes = 64;
inline constexpr std::chrono::seconds mailbox_poll{5};

// The web page, the report and the dashboard. No view costs more as the ledger grows.

/// A worker without output, mail without an acknowledgement and a council before its deadline
/// need a look from these on. A failure needs one for a day.
inline constexpr std::chrono::minutes alert_silence{5};
inline constexpr std::chrono::minutes alert_mail_age{10};
inline constexpr std::chrono::hours alert_deadline{1};
inline constexpr std::chrono::hours alert_failure_age{24};
/// Of each kind of concern, of open councils, and of the fleets or the hits on one page.
inline constexpr std::int64_t listed_in_view = 50;
/// The newest rows, inboxes or events that a view looks through where no index leads further.
inline constexpr std::int64_t skimmed_for_view = 2000;
/// The same for each of many inboxes or names.
inline constexpr std::int64_t skimmed_for_name = 200;
/// What one picture holds.
inline constexpr std::int64_t drawn_agents = 200;
inline constexpr std::int64_t drawn_messages = 300;
inline constexpr std::size_t drawn_tasks = 1000;
/// Of a text in a list. Its own view has it whole.
inline constexpr std::int64_t preview_characters = 200;
/// The end of each of an attempt's two streams.
inline constexpr std::size_t shown_log_bytes = 128 * kibibyte;
/// How long the page waits for news before it looks anyway, since silence is no event.
inline constexpr std::chrono::seconds page_refresh{10};
/// The overview verifies a ledger of up to so many events unasked, which takes about a second.
inline constexpr std::uint64_t events_verified_unasked = 50'000;
/// What a browser can still lay out and print. A report says what it leaves out.
inline constexpr std::int64_t reported_fleets = 200;
inline constexpr std::int64_t reported_messages = 5000;
inline constexpr std::size_t reported_text_bytes = 32 * mebibyte;
/// Rows of one of the dashboard's panels.
inline constexpr std::int64_t panel_rows = 10'000;

// Notices.

/// The file that says where they go is written by hand.
inline constexpr std::size_t notices_file_bytes = 64 * kibibyte;
/// What a notice quotes. Escaped, it stays within Slack's 3,000 characters and ntfy's 4,096 bytes.
inline constexpr std::size_t notice_name_characters = 60;
inline constexpr std::size_t notice_characters = 300;
/// How often the notifier looks for more, and so how long a burst has to show itself.
inline constexpr std::chrono::milliseconds notice_poll{250};
/// So many notices of one kind are sent at once. Further ones are summed up, after a pause that
/// doubles from the first of these to the longest. A lull of the longest ends the burst.
inline constexpr std::size_t notices_per_burst = 3;
inline constexpr std::chrono::milliseconds first_notice_pause{2000};
inline constexpr std::chrono::milliseconds longest_notice_pause{60'000};
/// What a notifier left untold, as at a power cut, is no news after this long.
inline constexpr std::chrono::hours notice_age{24};
/// How long a command or a webhook gets for one notice.
inline constexpr std::chrono::seconds notice_timeout{10};
/// Tries at a webhook that is out of reach or busy. Slack takes one message a second.
inline constexpr int webhook_tries = 3;
inline constexpr std::chrono::seconds webhook_pause{1};

// How a server shares the ledger and its own time.

/// How long requests that keep arriving may hold the write lock to share one commit.
inline constexpr std::chrono::milliseconds commit_window{10};
/// The pause in requests after which a server brings the projections up to date unasked.
inline constexpr std::chrono::milliseconds idle_pause{50};
/// Long calls running at once in one server, each on its own thread.
inline constexpr std::size_t running_jobs = 16;
/// Calls waiting at once in one server. Each is looked at again whenever the log grows.
inline constexpr std::size_t waiting_calls = 1000;
/// How often a call that waits for workers sends progress, and looks for lost supervisors.
inline constexpr std::chrono::milliseconds wait_tick{1000};
/// Findings in one tool reply, which lands in a model's context.
inline constexpr std::size_t findings_per_reply = 100;
/// The items of one page, unless the caller asks for a number of them. The rest of a reply fits in
/// what is left of 8 KB.
inline constexpr std::size_t page_bytes = 6800;
inline constexpr std::int64_t most_page_rows = 1000;
/// A reply of `collect_results`, as it is printed. Hosts cut a tool's result of over 24 KB.
inline constexpr std::size_t results_bytes = 23'000;
/// What a message weighs at most once it has to be cut, so that a page holds several such.
inline constexpr std::size_t excerpt_bytes = 1100;
/// Rows of a query that are held to align their columns. JSON and CSV have no such bound.
inline constexpr std::size_t aligned_rows = 10'000;
/// What is kept on disk of a query's answer, which may be endless, for a reader that has paused.
inline constexpr std::uint64_t kept_answer_bytes = 1024 * mebibyte;
/// Inboxes that one session follows. Each reads every new event.
inline constexpr std::size_t subscriptions = 1000;
/// How long `doctor` waits for a server or an agent host that it starts, as MeshFleet's does.
inline constexpr std::chrono::milliseconds diagnostics_timeout{10'000};

// Tests, reviews and landings.

/// A project's file is written by hand.
inline constexpr std::size_t project_file_bytes = 64 * kibibyte;
/// The results of all a project's tests lie in one event.
inline constexpr std::size_t tests_per_project = 50;
inline constexpr std::chrono::milliseconds usual_test_timeout{600'000};
inline constexpr std::chrono::milliseconds longest_test_timeout{86'400'000};
inline constexpr std::uint32_t most_test_retries = 10;
/// A command that prints more than this is stuck in a loop, and is ended.
inline constexpr std::uint64_t test_output_bytes = 256 * mebibyte;
/// The end of a command's output, which the log keeps and a worker is sent.
inline constexpr std::size_t test_output_end_bytes = 8 * kibibyte;
inline constexpr std::uint32_t most_revisions = 20;
/// Each is a worker, and so costs what a worker does.
inline constexpr std::uint32_t most_reviewers = 8;
/// A longer patch is given to a reviewer as a file, so that its prompt fits a model's context.
inline constexpr std::size_t prompted_patch_bytes = 128 * kibibyte;
/// Git's convention for the first line of a commit's message.
inline constexpr std::size_t subject_characters = 72;
/// How often a landing starts again because someone else moved the target meanwhile.
inline constexpr int landing_tries = 5;
/// The changes that one call may queue.
inline constexpr std::size_t landings_per_call = 200;
/// A call of `gh` holds up its queue, so one that hangs is ended.
inline constexpr std::chrono::milliseconds gh_call = std::chrono::minutes{1};
/// What `gh` is asked for is a few addresses and ids.
inline constexpr std::size_t gh_output_bytes = 65'536;
/// Of each part of a pull request's body. GitHub takes 65,536 characters in all.
inline constexpr std::size_t pull_request_part_bytes = 12'000;
/// What the view of a change holds of its patch, so that a phone can still draw it: of all files,
/// of one file, so that a generated one hides no others, and of one line.
inline constexpr std::size_t viewed_patch_lines = 6000;
inline constexpr std::size_t viewed_patch_bytes = mebibyte;
inline constexpr std::size_t viewed_file_lines = 1500;
inline constexpr std::size_t viewed_line_characters = 1000;
/// Git holds both sides of a file in memory to compare them. A larger file is only named.
inline constexpr std::size_t compared_file_bytes = 8 * mebibyte;
/// The uncommitted work that is copied to be shown, as when a worker installs packages that git
/// does not ignore. The files beyond are only named.
inline constexpr std::size_t uncommitted_files = 2000;
inline constexpr std::size_t uncommitted_bytes = 64 * mebibyte;
/// For each command that reads those files. Git would wait for ever at a pipe named .gitignore.
inline constexpr std::chrono::seconds uncommitted_timeout{5};

// Several machines.

/// How long a write waits for the stream, by default. JetStream elects a leader in 4 to 9 s.
inline constexpr std::chrono::milliseconds usual_cluster_timeout{10'000};
inline constexpr std::chrono::milliseconds longest_cluster_timeout{50'000};
/// How long a read waits for it, before it answers from the replica alone.
inline constexpr std::chrono::milliseconds cluster_read_timeout{2000};
/// How long one server gets to accept a connection, to answer a request, or between two pings.
inline constexpr std::chrono::milliseconds cluster_server_timeout{1000};
/// How long a publish may hold its replica's write lock, behind which the host's other writers
/// wait.
inline constexpr std::chrono::milliseconds locked_publish{250};
/// Between two tries at a stream that is without a leader.
inline constexpr std::chrono::milliseconds cluster_retry_interval{50};
/// How long a writer that has the floor may be silent, before the others take it for dead.
inline constexpr std::chrono::milliseconds open_commit_timeout{2000};
/// A process that waits asks the stream this often even unprompted, since news is not replicated.
inline constexpr std::chrono::milliseconds cluster_poll{2000};
/// All the parts that are fetched at once make half of the 64 MiB at which a server drops a reader.
inline constexpr std::size_t part_bytes = 128 * kibibyte;
inline constexpr std::uint64_t parts_per_fetch = 256;
/// After this much silence some of a fetch is asked for again, since a server may be frozen.
inline constexpr std::chrono::milliseconds fetch_silence{25};
inline constexpr std::size_t repeated_requests = 64;
/// Records that are uploaded as one commit, or held to be applied as one.
inline constexpr std::size_t replication_step_bytes = 8 * mebibyte;

// Storage.

/// Address space reserved for the log at the start, since a shared map cannot safely grow later.
inline constexpr std::size_t log_bytes = mebibyte * 1024 * 256;
/// Snapshots open at once in all processes together. LMDB's default of 126 is one large fleet.
inline constexpr unsigned log_readers = 4096;
/// A follower looks this often even unprompted, in case a writer died before it could signal.
inline constexpr std::chrono::milliseconds follow_poll{10'000};
/// And this often if the user has run out of inotify instances or watches.
inline constexpr std::chrono::milliseconds fallback_poll{250};
/// Events projected in one SQLite transaction, so that its lock is never held for long.
inline constexpr std::uint64_t events_per_projection_step = 2000;
/// Entries copied in one LMDB transaction, whose pages stay in memory until it ends.
inline constexpr std::uint64_t entries_per_copy_step = 20'000;

}  // namespace meshledger::limits
