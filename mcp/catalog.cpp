#include "mcp/catalog.hpp"

#include <algorithm>

namespace meshledger::mcp {
namespace {

void add_shared_arguments(Tool& tool) {
  using namespace shapes;
  auto& properties = tool.input.properties;
  if (tool.writes()) {
    properties.push_back(
        optional("idempotency_key", identifier(),
                 "A repeat with this key gets the first result and writes nothing."));
  }
  properties.push_back(
      optional("token", identifier(), "An agent's secret, if you were given one."));
}

std::vector<Tool> gather_tools() {
  std::vector<Tool> tools;
  for (const auto toolset : {spawning_tools, fleet_tools, message_tools, council_tools,
                             discussion_tools, audit_tools, timeline_tools}) {
    std::ranges::move(toolset(), std::back_inserter(tools));
  }
  std::ranges::for_each(tools, add_shared_arguments);
  return tools;
}

}  // namespace

std::string_view release_version() { return MESHLEDGER_VERSION; }

std::span<const Tool> catalog() {
  static const auto tools = gather_tools();
  return tools;
}

const Tool* find_tool(std::string_view name) {
  const auto tool = std::ranges::find(catalog(), name, &Tool::name);
  return tool == catalog().end() ? nullptr : &*tool;
}

JsonObject listing_of(const Tool& tool) {
  return object_of(
      {{"name", tool.name},
       {"description", tool.description},
       {"inputSchema", json_schema_of(tool.input)},
       {"annotations", object_of({{"readOnlyHint", !tool.writes()},
                                  {"destructiveHint", tool.is_destructive},
                                  {"idempotentHint", !tool.writes() || tool.is_idempotent},
                                  {"openWorldHint", tool.is_open_world}})}});
}

}  // namespace meshledger::mcp
