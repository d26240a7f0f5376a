#include "platform/git/repository.hpp"
#include "workers/adapters.hpp"
#include "workers/runtimes/opencode_evidence.hpp"
#include "workers/runtimes/opencode_subagents.hpp"
#include "workers/runtimes/reset_time.hpp"

namespace meshledger::workers {
namespace {

constexpr const char* inline_config = "OPENCODE_CONFIG_CONTENT";

/// The member of that name, made an object. A bare action stands for the rule that matches all.
JsonObject& section_of(JsonObject& config, std::string_view name) {
  auto& section = ensure_member(config, name);
  if (section.is_string()) section = object_of({{"*", section}});
  if (!section.is_object()) section = JsonObject{};
  return as_object(section);
}

/// OpenCode merges configurations key by key, so a rule for `edit` would replace the user's own.
/// It also matches these names as patterns, so one for `edit*` comes after the user's instead.
void add_rules(const LaunchContext& launch, JsonObject& rules) {
  const bool is_reader = launch.agent.access == FileAccess::read;
  auto edits = is_reader ? object_of({{"*", "deny"}}) : JsonObject{};
  const auto outbox = launch.folder.outbox().lexically_normal();
  // Edits are matched by their path from the project's root.
  set_member(
      edits,
      (outbox.lexically_relative(git::top_of(launch.directory).value_or("/")) / "*").string(),
      "allow");
  set_member(rules, "edit*", std::move(edits));
  set_member(rules, "external_directory*", object_of({{(outbox / "*").string(), "allow"}}));

  if (!is_reader) return;
  set_member(rules, "bash*", "deny");
  set_member(rules, "task*", "deny");  // A subagent may have rules of its own.
}

/// Giving rules to an agent defines it, so whether it exists must be asked before.
std::vector<std::string> precheck(const LaunchContext& launch) {
  const auto& agent = launch.agent;
  if (agent.access != FileAccess::read || !agent.agent_file) return {};
  return {"debug", "agent", *agent.agent_file};
}

/// OpenCode reports a cost of 0 for a model that its catalog and its configuration give no price.
std::optional<std::string> unpriced_model(const LaunchContext& launch, const HostQuery& query) {
  auto model = opencode::with_namespace(launch.environment, launch.agent.model.value_or(""));
  if (!launch.agent.model) {
    const auto config = parse_json(query({"debug", "config"}).value_or(""));
    if (!config) return std::nullopt;
    const auto& own =
        member_at(*config, {"agent", launch.agent.agent_file.value_or("build"), "model"});
    model = text_in(own.is_string() ? own : member_of(*config, "model"));
  }
  if (model.empty()) return std::nullopt;
  // Each model is a line with its name, and then an indented object.
  const auto catalog = '\n' + query({"models", "--verbose"}).value_or("");
  const auto start = catalog.find(fmt::format("\n{}\n{{", model));
  if (start == std::string::npos) return std::nullopt;
  const auto entry = catalog.substr(start + model.size() + 2);
  const auto facts = parse_json(entry.substr(0, entry.find("\n}") + 2));
  const bool has_no_price = facts && member_at(*facts, {"cost", "input"}) == 0 &&
                            member_at(*facts, {"cost", "output"}) == 0;
  return has_no_price ? std::optional{model} : std::nullopt;
}

void prepare_opencode(const LaunchContext& launch, Invocation& worker) {
  const auto& agent = launch.agent;
  auto given = launch.environment.json(inline_config);
  if (!given.is_object()) given = JsonObject{};
  auto& config = as_object(given);
  set_member(section_of(config, "mcp"), server_name,
             object_of({{"type", "local"},
                        {"enabled", true},
                        {"command", launch.server},
                        {"timeout", tool_timeout.count()}}));
  add_rules(launch, section_of(config, "permission"));
  // OpenCodes in one folder share the git index of their snapshots, and one that finds it locked
  // can die of a broken pipe.
  add_missing_members(config, object_of({{"snapshot", false}}));

  auto name = agent.agent_file;
  if (agent.access == FileAccess::read) {
    // An agent's own rules come after the general ones, so a reader's agent must be known.
    name = name.value_or("build");
    add_rules(launch, section_of(section_of(section_of(config, "agent"), *name), "permission"));
  }
  worker.environment.set(inline_config, to_text(config));
  if (agent.model)
    worker.add({"--model", opencode::with_namespace(launch.environment, *agent.model)});
  if (name) worker.add({"--agent", *name});
  if (launch.session) worker.add({"--session", *launch.session});
  worker.add({"--format", "json"});
}

void parse_tool_part(const Json& part, WorkerOutput& worker_output) {
  const auto tool = text_in(member_of(part, "tool"));
  const auto& state = member_of(part, "state");
  // A command that exits with an error still counts as completed.
  worker_output.end_call(tool, member_of(state, "input"),
                         member_of(state, "status") == "error" ||
                             integer_in(member_at(state, {"metadata", "exit"})).value_or(0) != 0);
  if (opencode::note_denial(part, worker_output)) {
    ++worker_output.tool_calls;
    return;
  }
  worker_output.use_tool(tool, member_of(state, "input"));
  if (tool == "task") worker_output.has_subagents = true;
  if (const auto error = string_in(member_of(state, "error"))) {
    worker_output.narrate(*error);
    worker_output.warn("TOOL_ERROR", fmt::format("{}: {}", tool, error->substr(0, 200)));
  }
}

bool parse_opencode_event(const Json& event, WorkerOutput& worker_output) {
  const auto& type = member_of(event, "type");
  const auto& part = member_of(event, "part");
  worker_output.name_session(member_of(event, "sessionID"));
  if (type == "text") {
    worker_output.say(text_in(member_of(part, "text")));
  } else if (type == "tool_use" || type == "tool" || type == "tool_call") {
    parse_tool_part(part, worker_output);
  } else if (type == "step_finish") {
    worker_output.has_finished = member_of(part, "reason") != "tool-calls";
    worker_output.meter.add_request("", opencode::usage_of_step(part));
  } else if (type == "error") {
    const auto& error = member_of(event, "error");
    worker_output.fail(fmt::format("{}: {}", text_in(member_of(error, "name")),
                                   text_in(member_at(error, {"data", "message"}))),
                       member_at(error, {"data", "statusCode"}));
    const auto retry_after = text_in(member_at(error, {"data", "responseHeaders", "retry-after"}));
    if (const auto span = span_of_seconds(from_decimal<std::uint32_t>(retry_after).value_or(0)))
      worker_output.limit_resets_at = system_time() + *span;
  }
  return type.is_string();
}

void conclude_opencode(const LaunchContext& launch, WorkerOutput& worker_output) {
  if (launch.session) worker_output.detect_lost_session("Session not found");
  opencode::check_evidence(launch, worker_output);
  if (worker_output.has_finished && worker_output.tool_calls == 0)
    worker_output.warn("NO_TOOL_CALLS", "OpenCode answered without using a tool");
}

}  // namespace

Runtime adapters::opencode(const Environment& environment, const Path& /*program*/) {
  return {
      .id = "opencode-cli",
      .command = {settings::opencode.in(environment), "--print-logs", "--log-level", "INFO", "run"},
      .remedy =
          "install OpenCode (npm install -g opencode-ai), or set MESHFLEET_OPENCODE_COMMAND to "
          "its program",
      .models = Runtime::Models::with_provider,
      .takes_agent = true,
      .enforces_access = true,
      .resumes = true,
      .ignores_unknown_workspace = true,
      .reports_tokens = true,
      .reports_cost = true,
      .precheck = precheck,
      .unpriced_model = unpriced_model,
      .prepare = prepare_opencode,
      .usage_poll = opencode::follow_subagents,
      .parse_event = parse_opencode_event,
      .parse_log = opencode::parse_log,
      .conclude = conclude_opencode};
}

}  // namespace meshledger::workers
