#include <algorithm>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "platform/git/repository.hpp"
#include "workers/adapters.hpp"
#include "workers/runtimes/claude_dialog.hpp"
#include "workers/runtimes/claude_rules.hpp"
#include "workers/runtimes/request_usage.hpp"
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
  if (launch.budget_left.has_limit()) {
    worker.add({"--input-format", "stream-json"});
    worker.environment.set("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "1");
  }
  // Its own limit counts from this run's start, and still holds if the supervisor is killed.
  if (const auto cost = launch.budget_left.cost) {
    worker.add({"--max-budget-usd", fmt::format("{:.6f}", in_dollars(*cost))});
  }
  worker.add({"--mcp-config",
              to_text(object_of({{"mcpServers", object_of({{server_name, entry}})}})), "--settings",
              to_text(object_of({{"permissions", permissions_for(launch)}}))});
}

std::unique_ptr<Dialog> open_claude_dialog(const LaunchContext& launch, const std::string& prompt,
                                           const PermissionAsker& /*ask*/) {
  return launch.budget_left.has_limit() ? claude::open_dialog(prompt) : nullptr;
}

void parse_tool_results(const Json& event, WorkerOutput& worker_output) {
  for (const auto& block : items_in(member_at(event, {"message", "content"})))
    worker_output.end_call(member_of(block, "tool_use_id"), member_of(block, "is_error") == true);
}

void parse_message(const Json& event, WorkerOutput& worker_output) {
  const auto& message = member_of(event, "message");
  const auto& model = member_of(message, "model");
  // Subagents may run on other models, and Claude Code itself writes the synthetic messages.
  if (member_of(event, "parent_tool_use_id").is_null() && model != "<synthetic>")
    worker_output.name_model(text_in(model));
  // Its output is not all counted yet, but a run that is cut short gives nothing better.
  worker_output.meter.add_request(text_in(model), claude_usage_in(member_of(message, "usage")),
                                  text_in(member_of(message, "id")));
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
  const auto& dollars = member_of(result, "total_cost_usd");
  auto totals = claude::totals_in(member_of(result, "modelUsage"), dollars);
  if (totals.empty()) {
    auto& total = totals[""] = sum_of(worker_output.meter.totals());
    total.cost.reset();
    total = total + claude_usage_in(member_of(result, "usage"), dollars);
  }
  worker_output.meter.set_totals(totals);
}

void parse_denial(const Json& denial, WorkerOutput& worker_output) {
  worker_output.deny_tool(text_in(member_of(denial, "tool_name")), member_of(denial, "tool_input"),
                          member_of(denial, "tool_use_id"));
}

void parse_result_event(const Json& event, WorkerOutput& worker_output) {
  parse_totals(event, worker_output);
  for (const auto& denial : items_in(member_of(event, "permission_denials")))
    parse_denial(denial, worker_output);
  if (member_of(event, "subtype") == "error_max_budget_usd") worker_output.has_hit_budget = true;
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
  if (type == "user") parse_tool_results(event, worker_output);
  if (member_of(event, "subtype") == "permission_denied") parse_denial(event, worker_output);
  if (type == "rate_limit_event")
    parse_rate_limit(member_of(event, "rate_limit_info"), worker_output);
  if (type == "result") parse_result_event(event, worker_output);
  return type.is_string();
}

void conclude_claude(const LaunchContext& launch, WorkerOutput& worker_output) {
  if (launch.session) worker_output.detect_lost_session("No conversation found");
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
          .reports_tokens = true,
          .reports_cost = true,
          .prepare = prepare_claude,
          .open_dialog = open_claude_dialog,
          .parse_event = parse_claude_event,
          .conclude = conclude_claude,
          .is_model = mesh::is_same_claude_model};
}

}  // namespace meshledger::workers
