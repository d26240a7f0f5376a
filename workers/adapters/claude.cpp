#include <algorithm>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "platform/git/repository.hpp"
#include "workers/adapters.hpp"
#include "workers/runtimes/claude_rules.hpp"
#include "workers/runtimes/reset_time.hpp"

namespace meshledger::workers {
namespace {

/// These add to the user's rules, of which a denial still wins.
JsonObject permissions_for(const Briefing& briefing) {
  const auto& [agent, folder, directory, environment, server] = briefing;
  auto denied = claude::rules_for_worktree("deny", directory, environment);
  const auto asked = claude::rules_for_worktree("ask", directory, environment);
  if (agent.access == FileAccess::read) {
    const auto top = git::top_of(directory).value_or(directory);
    denied.push_back(claude::edits_in(top));
    denied.push_back(claude::edits_in(git::main_worktree_of(directory).value_or(top)));
  }
  auto rules = object_of({{"allow", std::vector{fmt::format("mcp__{}", server_name),
                                                claude::edits_in(folder.outbox())}}});
  if (!denied.empty()) rules["deny"] = to_json(denied);
  if (!asked.empty()) rules["ask"] = to_json(asked);
  return rules;
}

void prepare_claude(const Briefing& briefing, Invocation& worker) {
  const auto& [agent, folder, directory, environment, server] = briefing;
  // Without alwaysLoad the model would have to search for the tools before it could see them.
  const auto entry = object_of({{"command", server.front()},
                                {"args", std::vector(server.begin() + 1, server.end())},
                                {"alwaysLoad", true}});
  if (agent.access == FileAccess::read)
    worker.add({"--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep,Write"});
  if (agent.access == FileAccess::write) worker.add({"--permission-mode", "acceptEdits"});
  if (agent.model) worker.add({"--model", mesh::without_provider(*agent.model)});
  if (agent.agent_file) worker.add({"--agent", *agent.agent_file});
  worker.add({"--mcp-config",
              to_text(object_of({{"mcpServers", object_of({{server_name, entry}})}})), "--settings",
              to_text(object_of({{"permissions", permissions_for(briefing)}}))});
}

void hear_message(const Json& event, Testimony& testimony) {
  const auto& message = member_of(event, "message");
  const auto& model = member_of(message, "model");
  // Subagents may run on other models, and Claude Code itself writes the synthetic messages.
  if (member_of(event, "parent_tool_use_id").is_null() && model != "<synthetic>")
    testimony.name_model(text_in(model));
  for (const auto& block : items_in(member_of(message, "content"))) {
    if (member_of(block, "type") == "tool_use")
      testimony.use_tool(text_in(member_of(block, "name")), member_of(block, "input"),
                         member_of(block, "id"));
    if (member_of(block, "type") == "text") testimony.narrate(text_in(member_of(block, "text")));
  }
}

/// A run has a result for each turn, as when a subagent wakes it. `usage` is that turn's, without
/// subagents. `modelUsage` and the cost are running totals of everything.
void hear_totals(const Json& result, Testimony& testimony) {
  const auto* models = member_of(result, "modelUsage").if_object();
  if (models != nullptr && !models->empty()) {
    testimony.usage = Usage{.cost = testimony.usage.value_or(Usage{}).cost};
    for (const auto& model : *models) {
      const auto& total = model.value();
      testimony.add_usage(
          {member_of(total, "inputTokens"), member_of(total, "cacheReadInputTokens"),
           member_of(total, "cacheCreationInputTokens")},
          {member_of(total, "outputTokens")});
    }
  } else {
    const auto& usage = member_of(result, "usage");
    testimony.add_usage(
        {member_of(usage, "input_tokens"), member_of(usage, "cache_read_input_tokens"),
         member_of(usage, "cache_creation_input_tokens")},
        {member_of(usage, "output_tokens")});
  }
  testimony.raise_cost_to(member_of(result, "total_cost_usd"));
}

void hear_denial(const Json& denial, Testimony& testimony) {
  testimony.deny_tool(text_in(member_of(denial, "tool_name")), member_of(denial, "tool_input"),
                      member_of(denial, "tool_use_id"));
}

void hear_result(const Json& event, Testimony& testimony) {
  hear_totals(event, testimony);
  for (const auto& denial : items_in(member_of(event, "permission_denials")))
    hear_denial(denial, testimony);
  const auto result = text_in(member_of(event, "result"));
  if (member_of(event, "is_error") == true) {
    testimony.fail(result.empty() ? text_in(member_of(event, "subtype")) : result,
                   member_of(event, "api_error_status"));
    return;
  }
  testimony.has_finished = true;
  testimony.set_answer(result);
}

/// An account that pays for overage goes on past a limit that rejects it.
void hear_rate_limit(const Json& limit, Testimony& testimony) {
  testimony.is_at_usage_limit =
      member_of(limit, "status") == "rejected" && member_of(limit, "isUsingOverage") != true;
  const auto since_epoch = span_of_seconds(number_in(member_of(limit, "resetsAt")).value_or(0));
  testimony.limit_resets_at.reset();
  if (testimony.is_at_usage_limit && since_epoch) testimony.limit_resets_at = Time{*since_epoch};
}

bool hear_claude_event(const Json& event, Testimony& testimony) {
  const auto& type = member_of(event, "type");
  testimony.name_session(member_of(event, "session_id"));
  if (type == "assistant") hear_message(event, testimony);
  if (member_of(event, "subtype") == "permission_denied") hear_denial(event, testimony);
  if (type == "rate_limit_event") hear_rate_limit(member_of(event, "rate_limit_info"), testimony);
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
          .prepare = prepare_claude,
          .hear_event = hear_claude_event,
          .is_model = mesh::is_same_claude_model};
}

}  // namespace meshledger::workers
