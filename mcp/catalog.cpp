#include "mcp/catalog.hpp"

#include <algorithm>

namespace meshledger::mcp {
namespace {

std::vector<Tool> gather_tools() {
  std::vector<Tool> tools;
  for (const auto toolset : {fleet_tools, message_tools, council_tools, audit_tools}) {
    std::ranges::move(toolset(), std::back_inserter(tools));
  }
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

Json input_schema_of(const Tool& tool) {
  auto arguments = tool.arguments;
  if (tool.writes()) {
    arguments.push_back(shape::optional(
        "idempotency_key", shape::identifier(),
        "Repeating a call with its key returns the first result and writes nothing."));
  }
  arguments.push_back(shape::optional(
      "token", shape::identifier(), "An agent's secret. Leave it out unless you were given one."));
  return shape::object(arguments);
}

Json listing_of(const Tool& tool) {
  return {{"name", tool.name},
          {"description", tool.description},
          {"inputSchema", input_schema_of(tool)},
          {"annotations",
           {{"readOnlyHint", !tool.writes()},
            {"destructiveHint", false},
            {"idempotentHint", !tool.writes() || tool.is_idempotent},
            {"openWorldHint", tool.is_open_world}}}};
}

}  // namespace meshledger::mcp
