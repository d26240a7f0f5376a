#include <algorithm>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "runtime/adapters.hpp"
#include "runtime/git/repository.hpp"

namespace meshledger::runtime {
namespace {

/// Claude Code's rule for editing all that lies in a folder. Its patterns are those of gitignore.
std::string edits_in(const Path& folder) {
  std::string pattern;
  for (const char character : folder.string()) {
    if (std::string_view{R"(*?[]\)"}.find(character) != std::string_view::npos) pattern += '\\';
    pattern += character;
  }
  return fmt::format("Edit(/{}/**)", pattern);
}

void prepare(const Briefing& briefing, Invocation& worker) {
  const auto& [agent, folder, directory, environment, server] = briefing;
  // Without alwaysLoad the model would have to search for the tools before it could see them.
  const auto entry = object_of({{"command", server.front()},
                                {"args", std::vector(server.begin() + 1, server.end())},
                                {"alwaysLoad", true}});
  // These add to the user's rules, of which a denial still wins.
  auto rules = object_of(
      {{"allow", std::vector{fmt::format("mcp__{}", server_name), edits_in(folder.outbox())}}});
  if (agent.access == FileAccess::read) {
    const auto top = top_of(directory).value_or(directory);
    const auto main = repository_of(directory).value_or(Repository{top.string()});
    rules["deny"] = to_json(std::vector{edits_in(top), edits_in(main.str())});
    worker.add({"--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep,Write"});
  }
  if (agent.access == FileAccess::write) worker.add({"--permission-mode", "acceptEdits"});
  if (agent.model) worker.add({"--model", mesh::without_provider(*agent.model)});
  if (agent.agent_file) worker.add({"--agent", *agent.agent_file});
  worker.add({"--mcp-config",
              to_text(object_of({{"mcpServers", object_of({{server_name, entry}})}})), "--settings",
              to_text(object_of({{"permissions", rules}}))});
}

void hear_message(const Json& event, Testimony& testimony) {
  const auto& message = member_of(event, "message");
  const auto& model = member_of(message, "model");
  // Subagents may run on other models, and Claude Code itself writes the synthetic messages.
  if (member_of(event, "parent_tool_use_id").is_null() && model != "<synthetic>")
    testimony.name_model(text_in(model));
  for (const auto& block : items_in(member_of(message, "content"))) {
    if (member_of(block, "type") == "tool_use")
      testimony.use_tool(text_in(member_of(block, "name")), member_of(block, "input"));
    if (member_of(block, "type") == "text") testimony.narrate(text_in(member_of(block, "text")));
  }
}

void hear_result(const Json& event, Testimony& testimony) {
  const auto& usage = member_of(event, "usage");
  testimony.add_usage(
      {member_of(usage, "input_tokens"), member_of(usage, "cache_read_input_tokens"),
       member_of(usage, "cache_creation_input_tokens")},
      {member_of(usage, "output_tokens")}, member_of(event, "total_cost_usd"));
  for (const auto& denial : items_in(member_of(event, "permission_denials"))) {
    testimony.warn("PERMISSION_DENIED", fmt::format("Claude Code denied a use of {}",
                                                    text_in(member_of(denial, "tool_name"))));
  }
  const auto result = text_in(member_of(event, "result"));
  if (member_of(event, "is_error") == true) {
    testimony.fail(result.empty() ? text_in(member_of(event, "subtype")) : result,
                   member_of(event, "api_error_status"));
    return;
  }
  testimony.has_finished = true;
  testimony.set_answer(result);
}

bool hear_event(const Json& event, Testimony& testimony) {
  const auto& type = member_of(event, "type");
  testimony.name_session(member_of(event, "session_id"));
  if (type == "assistant") hear_message(event, testimony);
  if (type == "result") hear_result(event, testimony);
  return type.is_string();
}

}  // namespace

Runtime adapters::claude(const Environment& environment, const Path& /*program*/) {
  return {.id = "claude-cli",
          .command = {settings::claude.in(environment), "-p", "--output-format", "stream-json",
                      "--verbose"},
          .remedy =
              "install Claude Code (npm install -g @anthropic-ai/claude-code), or set "
              "MESHFLEET_CLAUDE_COMMAND to its program",
          .models = Runtime::Models::with_or_without_provider,
          .takes_agent = true,
          .enforces_access = true,
          .may_declare_in_answer = true,
          .prepare = prepare,
          .hear_event = hear_event,
          .is_model = mesh::is_same_claude_model};
}

}  // namespace meshledger::runtime
