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
  auto& section = config[name];
  if (section.is_string()) section = object_of({{"*", section}});
  return section.is_object() ? section.get_object() : section.emplace_object();
}

/// OpenCode merges configurations key by key, so a rule for `edit` would replace the user's own.
/// It also matches these names as patterns, so one for `edit*` comes after the user's instead.
void add_rules(const Briefing& briefing, JsonObject& rules) {
  const bool is_reader = briefing.agent.access == FileAccess::read;
  auto edits = is_reader ? object_of({{"*", "deny"}}) : JsonObject{};
  const auto outbox = briefing.folder.outbox().lexically_normal();
  // Edits are matched by their path from the project's root.
  edits[(outbox.lexically_relative(git::top_of(briefing.directory).value_or("/")) / "*").string()] =
      "allow";
  rules["edit*"] = std::move(edits);
  rules["external_directory*"] = object_of({{(outbox / "*").string(), "allow"}});

  if (!is_reader) return;
  rules["bash*"] = "deny";
  rules["task*"] = "deny";  // A subagent may have rules of its own.
}

/// Giving rules to an agent defines it, so whether it exists must be asked before.
std::vector<std::string> precheck(const Briefing& briefing) {
  const auto& agent = briefing.agent;
  if (agent.access != FileAccess::read || !agent.agent_file) return {};
  return {"debug", "agent", *agent.agent_file};
}

void prepare_opencode(const Briefing& briefing, Invocation& worker) {
  const auto& agent = briefing.agent;
  auto given = briefing.environment.json(inline_config);
  auto& config = given.is_object() ? given.get_object() : given.emplace_object();
  section_of(config, "mcp")[server_name] =
      object_of({{"type", "local"}, {"enabled", true}, {"command", briefing.server}});
  add_rules(briefing, section_of(config, "permission"));
  // OpenCodes in one folder share the git index of their snapshots, and one that finds it locked
  // can die of a broken pipe.
  config.emplace("snapshot", false);

  auto name = agent.agent_file;
  if (agent.access == FileAccess::read) {
    // An agent's own rules come after the general ones, so a reader's agent must be known.
    name = name.value_or("build");
    add_rules(briefing, section_of(section_of(section_of(config, "agent"), *name), "permission"));
  }
  worker.environment.set(inline_config, to_text(config));
  if (agent.model)
    worker.add({"--model", opencode::with_namespace(briefing.environment, *agent.model)});
  if (name) worker.add({"--agent", *name});
  worker.add({"--format", "json"});
}

void hear_tool_part(const Json& part, Testimony& testimony) {
  const auto tool = text_in(member_of(part, "tool"));
  if (opencode::note_denial(part, testimony)) {
    ++testimony.tool_calls;
    return;
  }
  testimony.use_tool(tool, member_at(part, {"state", "input"}));
  if (tool == "task") testimony.has_subagents = true;
  if (const auto error = string_in(member_at(part, {"state", "error"}))) {
    testimony.narrate(*error);
    testimony.warn("TOOL_ERROR", fmt::format("{}: {}", tool, error->substr(0, 200)));
  }
}

bool hear_opencode_event(const Json& event, Testimony& testimony) {
  const auto& type = member_of(event, "type");
  const auto& part = member_of(event, "part");
  testimony.name_session(member_of(event, "sessionID"));
  if (type == "text") {
    testimony.say(text_in(member_of(part, "text")));
  } else if (type == "tool_use" || type == "tool" || type == "tool_call") {
    hear_tool_part(part, testimony);
  } else if (type == "step_finish") {
    testimony.has_finished = member_of(part, "reason") != "tool-calls";
    opencode::count_step(part, testimony);
  } else if (type == "error") {
    const auto& error = member_of(event, "error");
    testimony.fail(fmt::format("{}: {}", text_in(member_of(error, "name")),
                               text_in(member_at(error, {"data", "message"}))),
                   member_at(error, {"data", "statusCode"}));
    const auto retry_after = text_in(member_at(error, {"data", "responseHeaders", "retry-after"}));
    if (const auto span = span_of_seconds(from_decimal<std::uint32_t>(retry_after).value_or(0)))
      testimony.limit_resets_at = system_time() + *span;
  }
  return type.is_string();
}

void conclude_opencode(const Briefing& briefing, Testimony& testimony) {
  opencode::weigh_evidence(briefing, testimony);
  opencode::add_subagents(briefing.environment, testimony);
  if (testimony.has_finished && testimony.tool_calls == 0)
    testimony.warn("NO_TOOL_CALLS", "OpenCode answered without using a tool");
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
      .ignores_unknown_workspace = true,
      .precheck = precheck,
      .prepare = prepare_opencode,
      .hear_event = hear_opencode_event,
      .hear_log = opencode::hear_log,
      .conclude = conclude_opencode};
}

}  // namespace meshledger::workers
