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
JsonObject permissions_for(const LaunchContext& launch) {
  const auto& directory = launch.directory;
  auto denied = claude::rules_for_worktree("deny", directory, launch.environment);
  const auto asked = claude::rules_for_worktree("ask", directory, launch.environment);
  if (launch.agent.access == FileAccess::read) {
    const auto top = git::top_of(directory).value_or(directory);
    denied.push_back(claude::edits_in(top));
    denied.push_back(claude::edits_in(git::main_worktree_of(directory).value_or(top)));
  }
  auto rules = object_of({{"allow", std::vector{fmt::format("mcp__{}", server_name),
                                                claude::edits_in(launch.folder.outbox())}}});
  if (!denied.empty()) set_member(rules, "deny", denied);
  if (!asked.empty()) set_member(rules, "ask", asked);
  return rules;
}

void prepare_claude(const LaunchContext& launch, Invocation& worker) {
  const auto& agent = launch.agent;
  const auto& server = launch.server;
  // Without alwaysLoad the model would have to search for the tools before it could see them.
  const auto entry = object_of({{"command", server.front()},
                                {"args", std::vector(server.begin() + 1, server.end())},
                                {"timeout", tool_timeout.count()},
                                {"alwaysLoad", true}});
  if (agent.access == FileAccess::read)
    worker.add({"--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep,Write"});
  if (agent.access == FileAccess::write) worker.add({"--permission-mode", "acceptEdits"});
  if (agent.model) worker.add({"--model", mesh::without_provider(*agent.model)});
  if (agent.agent_file) worker.add({"--agent", *agent.agent_file});
  if (launch.session) worker.add({"--resume", *launch.session});
  worker.add({"--mcp-config",
              to_text(object_of({{"mcpServers", object_of({{server_name, entry}})}})), "--settings",
              to_text(object_of({{"permissions", permissions_for(launch)}}))});
}

void parse_message(const Json& event, WorkerOutput& worker_output) {
  const auto& message = member_of(event, "message");
  const auto& model = member_of(message, "model");
  // Subagents may run on other models, and Claude Code itself writes the synthetic messages.
  if (member_of(event, "parent_tool_use_id").is_null() && model != "<synthetic>")
    worker_output.name_model(text_in(model));
  for (const auto& block : items_in(member_of(message, "content"))) {
    if (member_of(block, "type") == "tool_use")
      worker_output.use_tool(text_in(member_of(block, "name")), member_of(block, "input"),
                             member_of(block, "id"));
    if (member_of(block, "type") == "text")
      worker_output.narrate(text_in(member_of(block, "text")));
  }
}

/// A run has a result for each turn, as when a subagent wakes it. `usage` is that turn's, without
/// subagents. `modelUsage` and the cost are running totals of everything.
void parse_totals(const Json& result, WorkerOutput& worker_output) {
  const auto& models = members_in(member_of(result, "modelUsage"));
  if (!models.empty()) {
    worker_output.usage = Usage{.cost = worker_output.usage.value_or(Usage{}).cost};
    for (const auto& model : models) {
      const auto& total = model.second;
      worker_output.add_usage(
          {member_of(total, "inputTokens"), member_of(total, "cacheReadInputTokens"),
           member_of(total, "cacheCreationInputTokens")},
          {member_of(total, "outputTokens")});
    }
  } else {
    const auto& usage = member_of(result, "usage");
    worker_output.add_usage(
        {member_of(usage, "input_tokens"), member_of(usage, "cache_read_input_tokens"),
         member_of(usage, "cache_creation_input_tokens")},
        {member_of(usage, "output_tokens")});
  }
  worker_output.raise_cost_to(member_of(result, "total_cost_usd"));
}

void parse_denial(const Json& denial, WorkerOutput& worker_output) {
  worker_output.deny_tool(text_in(member_of(denial, "tool_name")), member_of(denial, "tool_input"),
                          member_of(denial, "tool_use_id"));
}

void parse_result_event(const Json& event, WorkerOutput& worker_output) {
  parse_totals(event, worker_output);
  for (const auto& denial : items_in(member_of(event, "permission_denials")))
    parse_denial(denial, worker_output);
  const auto result = text_in(member_of(event, "result"));
  if (member_of(event, "is_error") == true) {
    worker_output.fail(result.empty() ? text_in(member_of(event, "subtype")) : result,
                       member_of(event, "api_error_status"));
    return;
  }
  worker_output.has_finished = true;
  worker_output.set_answer(result);
}

/// An account that pays for overage goes on past a limit that rejects it.
void parse_rate_limit(const Json& limit, WorkerOutput& worker_output) {
  worker_output.is_at_usage_limit =
      member_of(limit, "status") == "rejected" && member_of(limit, "isUsingOverage") != true;
  const auto since_epoch = span_of_seconds(number_in(member_of(limit, "resetsAt")).value_or(0));
  worker_output.limit_resets_at.reset();
  if (worker_output.is_at_usage_limit && since_epoch)
    worker_output.limit_resets_at = Time{*since_epoch};
}

bool parse_claude_event(const Json& event, WorkerOutput& worker_output) {
  const auto& type = member_of(event, "type");
  // A run that ends before its first turn has no session, though it names the one that it lost.
  if (member_of(event, "num_turns") != 0)
    worker_output.name_session(member_of(event, "session_id"));
  if (type == "assistant") parse_message(event, worker_output);
  if (member_of(event, "subtype") == "permission_denied") parse_denial(event, worker_output);
  if (type == "rate_limit_event")
    parse_rate_limit(member_of(event, "rate_limit_info"), worker_output);
  if (type == "result") parse_result_event(event, worker_output);
  return type.is_string();
}

/// A resumed session's totals go on from where they were.
void conclude_claude(const LaunchContext& launch, WorkerOutput& worker_output) {
  if (!launch.session) return;
  worker_output.detect_lost_session("No conversation found");
  worker_output.deduct_usage(launch.earlier_usage);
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
          .resumes = true,
          .may_put_result_in_answer = true,
          .prepare = prepare_claude,
          .parse_event = parse_claude_event,
          .conclude = conclude_claude,
          .is_model = mesh::is_same_claude_model};
}

}  // namespace meshledger::workers
