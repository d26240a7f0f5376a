#include <charconv>

#include "workers/adapters.hpp"
#include "workers/runtimes/codex_files.hpp"
#include "workers/runtimes/refusals.hpp"
#include "workers/runtimes/request_usage.hpp"

namespace meshledger::workers {
namespace {

/// JSON's strings, and its arrays of them, are also TOML's.
std::string toml_of(const auto& value) { return to_text(to_json(value)); }

void add_sandbox(std::optional<FileAccess> access, const std::string& outbox, Invocation& worker) {
  if (access == FileAccess::write) worker.add({"--sandbox", "workspace-write"});
  if (access != FileAccess::read) {
    worker.add({"--add-dir", outbox});
    return;
  }
  // The check guards against edits that git could not undo, and a reader makes none.
  worker.add({"--skip-git-repo-check"});
  // This sandbox passes over `--add-dir`. A profile can open the outbox, unless its path looks like
  // a glob.
  if (outbox.find_first_of("*?[]") != std::string::npos) {
    worker.add({"--sandbox", "read-only"});
    return;
  }
  worker.add(
      {"-c",
       fmt::format(R"(permissions.meshledger={{extends=":read-only",filesystem={{{}="write"}}}})",
                   toml_of(outbox)),
       "-c", R"(default_permissions="meshledger")"});
}

void prepare_codex(const LaunchContext& launch, Invocation& worker) {
  const auto& agent = launch.agent;
  const auto& server = launch.server;
  // `-c` is the one way to add a server that edits no file of the user's. Nobody is there to
  // approve its tools.
  const auto timeout = std::chrono::floor<std::chrono::seconds>(tool_timeout);
  worker.add(
      {"-c",
       fmt::format(
           R"(mcp_servers.{}={{command={},args={},enabled=true,required=true,default_tools_approval_mode="approve",tool_timeout_sec={}}})",
           server_name, toml_of(server.front()),
           toml_of(std::vector(server.begin() + 1, server.end())), timeout.count())});
  add_sandbox(agent.access, launch.folder.outbox().string(), worker);
  if (agent.model) worker.add({"--model", mesh::without_provider(*agent.model)});
  // `resume` itself takes no option for the sandbox, but obeys those that come before it.
  if (launch.session) worker.add({"resume", *launch.session});
  worker.add({"-"});
}

/// Codex gives it only in words, as in "unexpected status 401" or "last status: 429".
int http_status_in(std::string_view message) {
  message.remove_prefix(std::min(message.find("status"), message.size()));
  message.remove_prefix(std::min(message.find_first_not_of("status: "), message.size()));
  int status = 0;
  std::from_chars(message.data(), message.data() + message.size(), status);
  return status;
}

/// A command whose approval nobody could give fails without an exit code or a word.
bool was_denied(const Json& command) {
  const auto& status = member_of(command, "status");
  return status == "declined" || (status == "failed" && member_of(command, "exit_code").is_null() &&
                                  !is_filled(member_of(command, "aggregated_output")));
}

/// Codex begins each run with advice on how a person could be asked for approvals.
bool is_advice(std::string_view line) {
  return line.starts_with("WARNING: This thread is configured to ask a human") ||
         (line.starts_with("- To ") && mentions(line, {"from the tui", "`codex exec resume`"}));
}

/// What a rule forbids is in no event, only in the log.
void parse_codex_log(std::string_view line, WorkerOutput& worker_output) {
  const bool is_of_tool = line.find("codex_core::tools::router") != std::string_view::npos;
  const auto start = line.find('`');
  const auto end = line.find("` rejected: ");
  if (is_of_tool && end != std::string_view::npos && start < end) {
    worker_output.deny_tool("shell", Json(line.substr(start + 1, end - start - 1)));
  } else if (is_of_tool && mentions(line, {"patch rejected"})) {
    worker_output.deny_tool("edit", nullptr);
  } else if (!is_advice(line)) {
    worker_output.remark(line);
  }
}

void parse_item(const Json& item, WorkerOutput& worker_output) {
  const auto& type = member_of(item, "type");
  if (type == "agent_message") {
    worker_output.narrate(text_in(member_of(item, "text")));
    worker_output.set_answer(text_in(member_of(item, "text")));
  }
  if (type == "command_execution" && was_denied(item))
    worker_output.deny_tool("shell", member_of(item, "command"), member_of(item, "id"));
  if (type == "collab_tool_call") worker_output.has_subagents = true;
  if (type == "file_change")
    worker_output.use_tool("edit", member_of(item, "changes"), member_of(item, "id"));
  worker_output.end_call(member_of(item, "id"), member_of(item, "status") != "completed");
  if (type == "error") worker_output.warn("HOST_WARNING", text_in(member_of(item, "message")));
}

bool parse_codex_event(const Json& event, WorkerOutput& worker_output) {
  const auto& type = member_of(event, "type");
  const auto& item = member_of(event, "item");
  worker_output.name_session(member_of(event, "thread_id"));
  if (type == "item.started" && member_of(item, "type") == "command_execution") {
    worker_output.use_tool("shell", member_of(item, "command"), member_of(item, "id"));
  } else if (type == "item.started" && member_of(item, "type") == "mcp_tool_call") {
    worker_output.use_tool(text_in(member_of(item, "tool")), member_of(item, "arguments"),
                           member_of(item, "id"));
  } else if (type == "item.started" && member_of(item, "type") == "collab_tool_call") {
    const auto& prompt = member_of(item, "prompt");
    worker_output.use_tool(text_in(member_of(item, "tool")),
                           prompt.is_null() ? member_of(item, "receiver_thread_ids") : prompt);
  } else if (type == "item.completed") {
    parse_item(item, worker_output);
  } else if (type == "error") {
    worker_output.narrate(text_in(member_of(event, "message")));
  } else if (type == "turn.failed") {
    const auto message = text_in(member_at(event, {"error", "message"}));
    worker_output.fail(message, http_status_in(message));
  } else if (type == "turn.completed") {
    worker_output.has_finished = true;
    worker_output.meter.set_totals({{"", codex_usage_in(member_of(event, "usage"))}});
  }
  return type.is_string();
}

void conclude_codex(const LaunchContext& launch, WorkerOutput& worker_output) {
  if (launch.session) worker_output.detect_lost_session("thread/resume failed");
}

}  // namespace

Runtime adapters::codex(const Environment& environment, const Path& /*program*/) {
  return {
      .id = "codex-cli",
      .command = {settings::codex.in(environment), "exec", "--json"},
      .remedy =
          "install Codex (npm install -g @openai/codex), or set MESHLEDGER_CODEX_COMMAND to its "
          "program",
      .models = Runtime::Models::with_or_without_provider,
      .enforces_access = true,
      .resumes = true,
      .may_put_result_in_answer = true,
      .reports_tokens = true,
      .usual_model = workers::codex::configured_model,
      .prepare = prepare_codex,
      .usage_poll = workers::codex::follow_session_files,
      .parse_event = parse_codex_event,
      .parse_log = parse_codex_log,
      .conclude = conclude_codex};
}

}  // namespace meshledger::workers
