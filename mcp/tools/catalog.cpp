#include "mcp/tools/catalog.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "mcp/executor/repository_scope.hpp"

namespace meshledger::mcp {
namespace {

/// MeshFleet's tools come first, and in its order.
constexpr std::array<std::string_view, 40> meshfleet_order{"spawn_fleet",
                                                           "fleet_status",
                                                           "list_fleets",
                                                           "set_fleet_timeout",
                                                           "collect_results",
                                                           "send_message",
                                                           "send_messages",
                                                           "get_inbox",
                                                           "ack_message",
                                                           "receipt",
                                                           "get_receipts",
                                                           "verify_ledger",
                                                           "verify_ledger_v2",
                                                           "verify_ledger_v3",
                                                           "open_ratification",
                                                           "cast_vote",
                                                           "tally_ratification",
                                                           "sweep_ratifications",
                                                           "register_capability",
                                                           "route_work",
                                                           "compile_route_candidates",
                                                           "recommend_route",
                                                           "plan_speculative_backlog",
                                                           "record_routing_outcome",
                                                           "list_agents",
                                                           "attach_agent",
                                                           "ping",
                                                           "subscribe_inbox",
                                                           "subscribe_events",
                                                           "get_health",
                                                           "get_build_identity",
                                                           "save_fleet_template",
                                                           "list_fleet_templates",
                                                           "spawn_from_template",
                                                           "ask_peer",
                                                           "wake_agent",
                                                           "reply_discussion",
                                                           "get_discussion",
                                                           "record_work_receipt",
                                                           "get_work_receipt"};

/// The server's instructions explain the last two, once for all tools.
void add_shared_arguments(Tool& tool) {
  using namespace schemas;
  if (std::holds_alternative<Advice>(tool.handler)) return;
  auto& properties = tool.input.properties;
  if (tool.reach == Reach::listed) properties.push_back(all_repositories_argument());
  if (tool.writes()) properties.push_back(optional("idempotency_key", identifier(), ""));
  properties.push_back(optional("token", identifier(), ""));
}

std::vector<Tool> gather_tools() {
  std::multimap<std::ptrdiff_t, Tool> ranked;
  for (const auto group :
       {joining_tools,  catch_up_tools,     inbox_tools,   claim_tools,    search_tools,
        spawning_tools, fleet_tools,        message_tools, council_tools,  discussion_tools,
        audit_tools,    timeline_tools,     routing_tools, template_tools, advice_tools,
        health_tools,   work_receipt_tools, stream_tools,  goal_tools,     orchestration_tools,
        run_tools,      task_tools,         test_tools,    landing_tools,  attribution_tools}) {
    for (auto& tool : group()) {
      add_shared_arguments(tool);
      ranked.emplace(std::ranges::find(meshfleet_order, tool.name) - meshfleet_order.begin(),
                     std::move(tool));
    }
  }
  std::vector<Tool> tools;
  tools.reserve(ranked.size());
  for (auto& [rank, tool] : ranked) tools.push_back(std::move(tool));
  return tools;
}

}  // namespace

std::span<const Tool> catalog() {
  static const auto tools = gather_tools();
  return tools;
}

const Tool* find_tool(std::string_view name) {
  const auto tool = std::ranges::find(catalog(), name, &Tool::name);
  return tool == catalog().end() ? nullptr : &*tool;
}

bool is_meshfleets(const Tool& tool) { return std::ranges::count(meshfleet_order, tool.name) > 0; }

JsonObject listing_of(const Tool& tool) {
  return object_of(
      {{"name", tool.name},
       {"description", tool.description},
       {"inputSchema", json_schema_of(tool.input)},
       {"annotations", object_of({{"readOnlyHint", tool.is_read_only()},
                                  {"destructiveHint", tool.is_destructive},
                                  {"idempotentHint", tool.is_read_only() || tool.is_idempotent},
                                  {"openWorldHint", tool.is_open_world}})}});
}

}  // namespace meshledger::mcp
