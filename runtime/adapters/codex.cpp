#include <charconv>
#include <fstream>

#include "runtime/adapters.hpp"
#include "schema/limits.hpp"

namespace meshledger::runtime {
namespace {

/// JSON's strings, and its arrays of them, are also TOML's.
std::string toml(const auto& value) { return to_text(to_json(value)); }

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
                   toml(outbox)),
       "-c", R"(default_permissions="meshledger")"});
}

void prepare(const Briefing& briefing, Invocation& worker) {
  const auto& [agent, folder, directory, environment, server] = briefing;
  // `-c` is the one way to add a server that edits no file of the user's. Nobody is there to
  // approve its tools, and a nested goal_mesh lasts for as long as the supervisor lets it.
  const auto patience = std::chrono::floor<std::chrono::seconds>(limits::longest_timeout);
  worker.add(
      {"-c",
       fmt::format(
           R"(mcp_servers.{}={{command={},args={},enabled=true,required=true,default_tools_approval_mode="approve",tool_timeout_sec={}}})",
           server_name, toml(server.front()), toml(std::vector(server.begin() + 1, server.end())),
           patience.count())});
  add_sandbox(agent.access, folder.outbox().string(), worker);
  if (agent.model) worker.add({"--model", mesh::without_provider(*agent.model)});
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

void hear_item(const Json& item, Testimony& testimony) {
  const auto& type = member_of(item, "type");
  if (type == "agent_message") {
    testimony.narrate(text_in(member_of(item, "text")));
    testimony.set_answer(text_in(member_of(item, "text")));
  }
  if (type == "file_change") testimony.use_tool("edit", member_of(item, "changes"));
  if (type == "error") testimony.warn("HOST_WARNING", text_in(member_of(item, "message")));
}

bool hear_event(const Json& event, Testimony& testimony) {
  const auto& type = member_of(event, "type");
  const auto& item = member_of(event, "item");
  testimony.name_session(member_of(event, "thread_id"));
  if (type == "item.started" && member_of(item, "type") == "command_execution") {
    testimony.use_tool("shell", member_of(item, "command"));
  } else if (type == "item.started" && member_of(item, "type") == "mcp_tool_call") {
    testimony.use_tool(text_in(member_of(item, "tool")), member_of(item, "arguments"));
  } else if (type == "item.completed") {
    hear_item(item, testimony);
  } else if (type == "error") {
    testimony.narrate(text_in(member_of(event, "message")));
  } else if (type == "turn.failed") {
    const auto message = text_in(member_at(event, {"error", "message"}));
    testimony.fail(message, http_status_in(message));
  } else if (type == "turn.completed") {
    testimony.has_finished = true;
    testimony.add_usage({member_at(event, {"usage", "input_tokens"})},
                        {member_at(event, {"usage", "output_tokens"})});
  }
  return type.is_string();
}

/// The events name no model, but the file that Codex keeps of the session does.
void conclude(const Briefing& briefing, Testimony& testimony) {
  if (!testimony.session) return;
  const auto& environment = briefing.environment;
  const auto home = environment.expand_home(environment.find("CODEX_HOME").value_or("~/.codex"));
  std::error_code absent;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator{home / "sessions", absent}) {
    if (!file.path().native().ends_with(*testimony.session + ".jsonl")) continue;
    std::ifstream records{file.path()};
    for (std::string line; std::getline(records, line);) {
      const auto record = parse_json(line);
      if (record && member_of(*record, "type") == "turn_context")
        testimony.name_model(text_in(member_at(*record, {"payload", "model"})));
    }
    return;
  }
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
      .may_declare_in_answer = true,
      .prepare = prepare,
      .hear_event = hear_event,
      .conclude = conclude};
}

}  // namespace meshledger::runtime
