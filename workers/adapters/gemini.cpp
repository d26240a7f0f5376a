#include "platform/formats/time_text.hpp"
#include "workers/acp/protocol.hpp"
#include "workers/adapters.hpp"
#include "workers/runtimes/record_tail.hpp"

namespace meshledger::workers {
namespace {

Path gemini_folder_in(const Environment& environment) {
  return environment.expand_home(environment.find("GEMINI_CLI_HOME").value_or("~/")) / ".gemini";
}

/// Unless it is told which, Gemini CLI chooses a model for each request.
std::optional<std::string> configured_gemini_model(const Environment& environment) {
  const auto saved = parse_settings_json(
      content_if_any(gemini_folder_in(environment) / "settings.json", limits::mebibyte));
  const auto model =
      environment.find("GEMINI_MODEL")
          .value_or(saved ? std::string{text_in(member_at(*saved, {"model", "name"}))} : "");
  return model.empty() || model.starts_with("auto") ? std::nullopt : std::optional{model};
}

/// The user's settings may let tools run unasked. An administrator's policy outranks them.
constexpr std::string_view readers_policy = R"([[rule]]
toolName = ["run_shell_command", "write_file", "replace"]
decision = "ask_user"
priority = 999
)";

void prepare_gemini(const LaunchContext& launch, Invocation& worker) {
  const auto& agent = launch.agent;
  // It starts no server in a folder that it does not trust, and each worktree is a new folder.
  worker.add({"--skip-trust", "--include-directories", launch.folder.outbox().string()});
  if (agent.access) worker.add({"--approval-mode", "default"});
  if (agent.access == FileAccess::read) {
    const auto policy = launch.folder.path / "policy.toml";
    write_file(policy, readers_policy);
    worker.add({"--admin-policy", policy.string()});
  }
  if (agent.model) worker.add({"--model", mesh::without_provider(*agent.model)});
}

/// The protocol gives its tokens only when the whole turn ends, but the file of its chat has those
/// of each request. Its subagents' files lie in a folder beside that.
class ChatFiles {
 public:
  explicit ChatFiles(const LaunchContext& launch)
      : projects_{gemini_folder_in(launch.environment) / "tmp"} {}

  void operator()(WorkerOutput& worker_output) {
    if (!worker_output.session) return;
    const auto& session = *worker_output.session;
    if (offsets_.empty()) find(session);
    if (offsets_.empty()) return;
    for (const auto& file : entries_of(chats_ / session)) offsets_.try_emplace(file);
    for (auto& [file, offset] : offsets_) {
      read_new_records(file, offset, R"("tokens":{)",
                       [&worker_output](const Json& message) { count(message, worker_output); });
    }
  }

 private:
  void find(const std::string& session) {
    constexpr std::size_t id_length = 8;
    const auto ending = fmt::format("-{}.jsonl", session.substr(0, id_length));
    for (const auto& project : entries_of(projects_)) {
      for (const auto& file : entries_of(project / "chats")) {
        if (!file.native().ends_with(ending)) continue;
        offsets_.try_emplace(file);
        chats_ = file.parent_path();
      }
    }
  }

  /// A message is written again whenever one of its tool calls changes.
  static void count(const Json& message, WorkerOutput& worker_output) {
    if (text_in(member_of(message, "timestamp")) < format_rfc3339(worker_output.began_at)) return;
    const auto& tokens = member_of(message, "tokens");
    worker_output.meter.add_request(
        text_in(member_of(message, "model")),
        UsageReport{.input = {member_of(tokens, "input"), member_of(tokens, "tool")},
                    .cache_read = member_of(tokens, "cached"),
                    .output = {member_of(tokens, "output"), member_of(tokens, "thoughts")}}
            .usage(),
        text_in(member_of(message, "id")));
  }

  Path projects_;
  Path chats_;
  std::map<Path, std::streamoff> offsets_;
};

}  // namespace

Runtime adapters::gemini(const Environment& environment, const Path& /*program*/) {
  auto agents = settings::acp_agents.in(environment);
  const auto& agent =
      agents.try_emplace("gemini", settings::AcpAgent{.command = {"gemini", "--acp"}})
          .first->second;
  auto runtime = acp::runtime_for("gemini", agent);
  runtime.remedy = fmt::format(
      "install Gemini CLI (npm install -g @google/gemini-cli), or give its command in {}",
      settings::acp_agents.name);
  runtime.enforces_access = true;
  runtime.reports_tokens = true;
  runtime.usual_model = configured_gemini_model;
  runtime.prepare = prepare_gemini;
  runtime.usage_poll = [](const LaunchContext& launch) { return UsagePoll{ChatFiles{launch}}; };
  return runtime;
}

}  // namespace meshledger::workers
