#include "mcp/executor/tool.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

Result locate(const Call& call, const Subscription& wanted, JsonObject reply) {
  if (!call.services.stream_url) {
    return refuse(Refusal::no_listener,
                  "this process exits after the call, so it cannot serve a stream; call the tool "
                  "on `meshledger mcp` or `meshledger serve`");
  }
  const auto url = call.services.stream_url(wanted, call.secret);
  if (!url) return url.refusal();
  return object_of(
      {{"stream_url", *url},
       {"served_by_this_process_only", true},
       {"instructions",
        "GET the URL as it is, as with `curl -N`, while this server runs. It opens only "
        "this stream, which has the events of every process. To resume, send the last "
        "id as Last-Event-ID."}},
      std::move(reply));
}

Tool subscribe_inbox() {
  const auto answer = [](const Call& call) -> Result {
    const auto agent = call.arguments.get<AgentId>("agent_id");
    if (auto refusal = call.caller.check_acting_as(agent)) return *refusal;
    if (!mesh::is_known(mesh::History{call.services.log.read()}, agent))
      return refuse(Refusal::unknown_agent, "there is no agent {}; see fleet_status", agent);
    return locate(call, {.inbox = agent}, object_of({{"agent_id", agent}}));
  };
  return {.name = "subscribe_inbox",
          .toolsets = {Toolset::messages},
          .description =
              "Return the URL of an event stream of an agent's new mail. It is for a program; a "
              "model is better served by wait_for_message.",
          .input = object({own_agent("agent_id", "The recipient.")}),
          .handler = Query{answer}};
}

Tool subscribe_events() {
  const auto answer = [](const Call& call) {
    const auto fleet = call.arguments.find<FleetId>("fleet_id");
    return locate(call, {.fleet = fleet}, object_of({{"fleet_id", to_json(fleet)}}));
  };
  return {.name = "subscribe_events",
          .toolsets = {Toolset::audit},
          .description = "Return the URL of an event stream of what is added to the log.",
          .input = object({optional("fleet_id", fleet_reference(), "Only this fleet's events.")}),
          .handler = Query{answer}};
}

}  // namespace

std::vector<Tool> stream_tools() { return {subscribe_inbox(), subscribe_events()}; }

}  // namespace meshledger::mcp
