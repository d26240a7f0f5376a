#include "inspect/views/discussion_view.hpp"
#include "mcp/executor/tool.hpp"
#include "mesh/discussions/rules.hpp"
#include "projections/project/envelope.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/host.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

Property discussion_argument() {
  return required("discussion_id", reference(InputSchema::ReferenceKind::discussion),
                  "From ask_peer.");
}

/// Wider than what fits, so that the refusal is the one that MeshFleet's callers know.
Property payload_argument() {
  return required("payload", words(limits::line_bytes),
                  "Your message. At most 64 KiB, including the JSON that wraps it.");
}

/// The same goes for a number, whose range the rules check.
InputSchema any_integer() { return integer(-latest_milliseconds, latest_milliseconds); }

DiscussionId discussion_in(const Call& call) {
  return call.arguments.get<DiscussionId>("discussion_id");
}

mesh::Discussion known(const mesh::History& history, const DiscussionId& id) {
  auto discussion = mesh::find_discussion(history, id);
  if (!discussion) throw DamagedLedger{discussion.refusal().message};
  return std::move(*discussion);
}

mesh::WakeOptions wake_options_for(const Call& call, const mesh::History& history,
                                   const AgentId& agent) {
  const auto& worker_settings = call.services.worker_settings;
  const auto task = history.last(mesh::keys::tries(agent));
  return {.attempt = worker_settings.attempt_on(workers::host_of(call.services.log),
                                                task ? task->runtime : "", agent, {}),
          .hourly_quota = worker_settings.wakes_per_hour,
          .is_forbidden = worker_settings.forbids_waking};
}

/// The rules read no text, so the size of a turn is checked on what they decide.
Decision within_size(Decision decision) {
  if (!decision) return decision;
  const auto bytes =
      projections::envelope_of(std::get<MessageSent>(decision->front())).value_or("").size();
  if (bytes <= limits::payload_bytes) return decision;
  return refuse(Refusal::envelope_oversize,
                "the turn takes {} bytes, and the limit is {}; shorten 'payload'", bytes,
                limits::payload_bytes)
      .with({{"bytes", static_cast<std::int64_t>(bytes)},
             {"limit_bytes", static_cast<std::int64_t>(limits::payload_bytes)}});
}

/// The asker waits for the first turn that is taken, whichever way that goes.
Time end_of_asking(const mesh::Discussion& discussion) {
  if (discussion.wakes.empty()) return discussion.policy.deadline;
  const auto& wake = discussion.wakes.front();
  // Past its deadline there is a moment for its supervisor to end it, and to say so.
  return wake.is_live() ? wake.slot.deadline + limits::stop_timeout : Time::min();
}

std::string_view outcome_of_asking(const mesh::Discussion& discussion) {
  if (discussion.transcript.size() > 1) return "answered";
  if (discussion.wakes.empty()) return "timed_out";
  const auto& wake = discussion.wakes.front();
  if (wake.state == WakeState::failed) return "failed";
  return wake.slot.deadline < discussion.policy.deadline ? "deadman" : "timed_out";
}

Answer answer_to_asker(const Services& services, const DiscussionId& id) {
  const auto discussion = known(mesh::History{services.log.read()}, id);
  auto view =
      services.store.ask(inspect::view_of, services.log, discussion, services.log.now(), true);
  const auto& transcript = as_array(view.at("transcript"));
  return object_of({{"discussion_id", id},
                    {"root_message_id", discussion.root().message},
                    {"wake_reserved", !discussion.wakes.empty()},
                    {"status", outcome_of_asking(discussion)},
                    {"answer", transcript.size() > 1 ? std::optional{transcript.at(1).at("message")}
                                                     : std::nullopt},
                    {"discussion", view}});
}

Decision decide_to_ask(Call& call, const mesh::RuleContext& context) {
  const auto& args = call.arguments;
  mesh::Ask command{.discussion = DiscussionId::fresh(),
                    .message = MessageId::fresh(),
                    .attempt = AttemptId::fresh(),
                    .fleet = args.get<FleetId>("fleet_id"),
                    .asker = args.get<AgentId>("from_agent_id"),
                    .peer = args.get<AgentId>("to_agent_id"),
                    .body = args.get<Text>("payload"),
                    .max_turns = args.get<std::int64_t>("max_turns"),
                    .timeout = args.get<Duration>("timeout_ms"),
                    .turn_timeout = args.get<Duration>("turn_timeout_ms"),
                    .escalates = call.services.worker_settings.escalates};
  if (args.get<bool>("wake_peer"))
    command.wake_options = wake_options_for(call, context.history, command.peer);
  return call.dispatching(within_size(mesh::decide(context, command)));
}

Tool ask_peer() {
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) -> Result {
    const auto id = accepted.first<MessageSent>().correlation.value_or(DiscussionId{});
    return Wait{
        .until = [id](const mesh::History& history) { return end_of_asking(known(history, id)); },
        .longest = call.arguments.get<Duration>("timeout_ms") + limits::stop_timeout,
        .activity = fmt::format("Waiting for a reply in discussion {}", id),
        .answer = [&services = call.services, id] { return answer_to_asker(services, id); }};
  };
  return {
      .name = "ask_peer",
      .toolsets = {Toolset::worker, Toolset::discussions},
      .description =
          "Open a bounded discussion with another agent of the fleet, and wait for its first "
          "reply. status is answered, failed, deadman (its turn ran out) or timed_out. "
          "To go on, call wake_agent for whoever is to reply next.",
      .input = object(
          {own_agent("from_agent_id", "Who asks."),
           required("to_agent_id", agent_reference(), "Who is asked."),
           own_fleet("fleet_id", "The fleet of both agents."), payload_argument(),
           required("max_turns", any_integer(), "2 to 32, the question included."),
           required("timeout_ms", any_integer(), "1000 to 900000, for the whole discussion."),
           required("turn_timeout_ms", any_integer(), "1000 to 300000, for one reply."),
           required("wake_peer", boolean(),
                    "Start the peer now. Otherwise wait for someone's wake_agent.")}),
      .handler = Command{.decide = decide_to_ask, .answer = answer},
      .is_open_world = true,
      .may_wait = true,
  };
}

Tool wake_agent() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    const auto agent = call.arguments.get<AgentId>("agent_id");
    return call.dispatching(mesh::decide(
        context,
        mesh::WakeAgent{.discussion = discussion_in(call),
                        .agent = agent,
                        .expected_head = call.arguments.get<MessageId>("expected_head_message_id"),
                        .wake_options = wake_options_for(call, context.history, agent)}));
  };
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) {
    const auto discussion = known(accepted.after.history, discussion_in(call));
    const auto& wake = discussion.wakes.back();
    return object_of({{"attempt_id", wake.attempt},
                      {"turn", wake.slot.number},
                      {"head_message_id", wake.slot.head},
                      {"deadline", wake.slot.deadline},
                      {"remaining_turns", discussion.turns_remaining()}});
  };
  return {
      .name = "wake_agent",
      .toolsets = {Toolset::worker, Toolset::discussions},
      .description =
          "Start the agent whose turn it is in a discussion, and return at once. This uses one "
          "turn. Read the reply with get_discussion.",
      .input = object({own_agent("agent_id", "The recipient of the last message."),
                       discussion_argument(),
                       required("expected_head_message_id", message_reference(),
                                "The id of the discussion's last message.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
  };
}

Tool reply_discussion() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    const auto& args = call.arguments;
    return within_size(
        mesh::decide(context, mesh::Reply{.discussion = discussion_in(call),
                                          .message = MessageId::fresh(),
                                          .attempt = args.get<AttemptId>("attempt_id"),
                                          .agent = args.get<AgentId>("agent_id"),
                                          .reply_to = args.get<MessageId>("reply_to_message_id"),
                                          .type = args.get<MessageType>("type"),
                                          .body = args.get<Text>("payload"),
                                          .closes = args.find<bool>("close").value_or(false)}));
  };
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) {
    const auto discussion = known(accepted.after.history, discussion_in(call));
    return object_of({{"message_id", discussion.head().message},
                      {"turn", discussion.turns_used()},
                      {"status", discussion.status(accepted.after.now)},
                      {"remaining_turns", discussion.turns_remaining()}});
  };
  return {
      .name = "reply_discussion",
      .toolsets = {Toolset::discussions},
      .description = "Take the turn that you were woken for. Your prompt has the ids.",
      .input = object({own_agent("agent_id", "Who replies."), discussion_argument(),
                       required("attempt_id", reference(InputSchema::ReferenceKind::attempt),
                                "From wake_agent."),
                       required("reply_to_message_id", message_reference(),
                                "The id of the discussion's last message."),
                       required("type", one_of({"question", "result"}),
                                "question if you ask something in return, else result."),
                       payload_argument(),
                       optional("close", boolean(), "End the discussion with this reply.")}),
      .handler = Command{.decide = decide, .answer = answer},
  };
}

Tool get_discussion() {
  const auto answer = [](Call& call) -> Result {
    const auto& services = call.services;
    services.dispatcher.advance();
    const auto discussion =
        mesh::find_discussion(mesh::History{services.log.read()}, discussion_in(call));
    const bool with_receipts = call.arguments.find<bool>("include_receipts").value_or(true);
    if (discussion)
      return services.store.ask(inspect::view_of, services.log, *discussion, services.log.now(),
                                with_receipts);
    if (auto view = services.store.ask(inspect::view_of_imported, services.log, discussion_in(call),
                                       services.log.now(), with_receipts)) {
      return *std::move(view);
    }
    return discussion.refusal();
  };
  return {
      .name = "get_discussion",
      .toolsets = {Toolset::worker, Toolset::discussions},
      .description = "Show a discussion's status, transcript and attempts.",
      .input = object({discussion_argument(), optional("include_receipts", boolean(),
                                                       "Include the receipts. By default true.")}),
      .handler = Query{answer},
  };
}

}  // namespace

std::vector<Tool> discussion_tools() {
  return {ask_peer(), wake_agent(), reply_discussion(), get_discussion()};
}

}  // namespace meshledger::mcp
