#include <algorithm>

#include "mcp/tools/messages/inbox_reader.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

Outcome<InboxQuery> question_in(const Call& call, std::string_view cursor_name) {
  const auto agent = call.arguments.get<AgentId>("agent_id");
  if (auto refusal = call.caller.check_acting_as(agent)) return *refusal;
  const auto after = cursor_in(call, cursor_name);
  if (!after) return after.refusal();
  const auto since = call.arguments.find<FractionalTime>("since");
  return InboxQuery{.agent = agent,
                    .since = since ? floor<Time::duration>(*since) : Time::min(),
                    .after = *after};
}

Tool get_inbox() {
  const auto answer = [](Call& call) -> Result {
    const auto question = question_in(call, "cursor");
    if (!question) return question.refusal();
    const auto page = InboxReader{call}.deliver(
        *question, Page::whole_unless(call.arguments.find<std::int64_t>("limit")));
    return page.closing(object_of({{"messages", page.items()}}));
  };
  return {
      .name = "get_inbox",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::messages},
      .description = "List unacknowledged messages, oldest first. They stay until ack_message.",
      .input = object({own_agent("agent_id", "Whose inbox."),
                       optional("since", number(), "Only after this time, in epoch ms."),
                       limit_argument("By default, all."), cursor_argument()}),
      .handler = Query{answer},
  };
}

/// Reads each new event once, so that a waiter costs little however much else is going on.
struct MailWatcher {
  AgentId agent;
  Position next;

  Time operator()(const mesh::History& history) {
    for (; const auto event = history.event_at(next); next = next.next()) {
      const auto* sent = std::get_if<MessageSent>(&event->body);
      if (sent != nullptr && std::ranges::count(sent->recipients, agent) > 0 &&
          !history.has(mesh::keys::acknowledgement(sent->message, agent)))
        return Wait::over_if(true);
    }
    return Wait::over_if(false);
  }
};

JsonObject json_of(const Page& page, Position after) {
  auto reply = object_of({{"messages", page.items()},
                          {"cursor", fmt::to_string(std::max(page.end(), after).index)},
                          {"has_more", page.has_more()}});
  if (page.has_more())
    set_member(reply, "note", "More is waiting. Call again with this cursor as after.");
  return reply;
}

Result wait_for_mail(Call& call) {
  const auto question = question_in(call, "after");
  if (!question) return question.refusal();
  const auto read = [inbox_reader = InboxReader{call}, question = *question,
                     blank = Page{call.arguments.find<std::int64_t>("limit")}] {
    return json_of(inbox_reader.deliver(question, blank), question.after);
  };
  // The first reading has all that lies before this, so nothing falls between it and the lookout.
  const auto start = call.services.log.read().end();
  const auto timeout = call.arguments.find<Duration>("timeout_ms").value_or(limits::longest_wait);
  if (auto reply = read(); timeout == Duration{} || !items_in(reply.at("messages")).empty())
    return reply;
  return Wait{.until = MailWatcher{.agent = question->agent, .next = start},
              .longest = std::min(timeout, limits::longest_wait),
              .activity = "Waiting for mail",
              .answer = read,
              .is_for_workers = false};
}

Tool wait_for_message() {
  return {
      .name = "wait_for_message",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::messages},
      .description =
          "Wait for unacknowledged messages, and return them with a cursor. They stay until "
          "ack_message.",
      .input = object({own_agent("agent_id", "Whose inbox."),
                       optional("timeout_ms", integer(0, limits::longest_timeout.count()),
                                "At most 50000, the default."),
                       optional("after", cursor(), "The last cursor, to skip what you have read."),
                       limit_argument("By default, what fits in 8 KB.")}),
      .handler = Query{wait_for_mail},
      .may_wait = true,
  };
}

}  // namespace

std::vector<Tool> inbox_tools() { return {get_inbox(), wait_for_message()}; }

}  // namespace meshledger::mcp
