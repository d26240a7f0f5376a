#include "mcp/tool.hpp"

namespace meshledger::mcp {
namespace {

using namespace shapes;

/// MeshFleet's answer in a process that has no HTTP listener, and no server here has one.
Query without_listener(std::string_view alternative) {
  return {[alternative](Call& /*call*/) {
    return refuse(Refusal::no_listener, "this server has no HTTP listener; use {}", alternative);
  }};
}

Tool subscribe_inbox() {
  return {.name = "subscribe_inbox",
          .toolsets = {Toolset::messages},
          .description =
              "Return the URL of an event stream of an agent's mail. Fails without an HTTP "
              "listener, which this server lacks: use wait_for_message.",
          .input = object({own_agent("agent_id", "The recipient.")}),
          .handler = without_listener("wait_for_message")};
}

Tool subscribe_events() {
  return {.name = "subscribe_events",
          .toolsets = {Toolset::audit},
          .description =
              "Return the URL of an event stream of the log. Fails without an HTTP listener, which "
              "this server lacks: use get_timeline.",
          .input = object({optional("fleet_id", fleet_reference(), "By default, all.")}),
          .handler = without_listener("get_timeline")};
}

}  // namespace

std::vector<Tool> stream_tools() { return {subscribe_inbox(), subscribe_events()}; }

}  // namespace meshledger::mcp
