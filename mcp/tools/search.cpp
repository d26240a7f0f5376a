#include "inspect/excerpt.hpp"
#include "inspect/json_views.hpp"
#include "mcp/inbox.hpp"
#include "mcp/window.hpp"
#include "schema/unicode.hpp"

namespace meshledger::mcp {
namespace {

using namespace shapes;

Outcome<projections::search::Question> question_in(const Call& call) {
  const auto& given = call.arguments;
  const auto window = Window::in(call);
  if (!window) return window.refusal();
  const auto before = cursor_in(call);
  if (!before) return before.refusal();
  const auto words = given.find<std::string>("query").value_or("");
  return projections::search::Question{
      .words = is_blank(words) ? std::nullopt : std::optional{words},
      .fleet = given.find<FleetId>("fleet_id"),
      .agent = given.find<AgentId>("agent_id"),
      .type = given.find<MessageType>("type"),
      .correlation = given.find<CorrelationId>("correlation_id"),
      .from = window->from,
      .to = window->to,
      .before = *before == Position{} ? std::nullopt : std::optional{*before}};
}

Result search(Call& call) {
  const auto question = question_in(call);
  if (!question) return question.refusal();
  auto& store = call.services.store;
  Page page{call.arguments.find<std::int64_t>("limit")};
  const Courier courier{call};
  if (const auto id = call.arguments.find<MessageId>("message_id")) {
    if (const auto message = store.ask(projections::message_row, *id))
      courier.hand_over({.message = *message, .json = inspect::json_of(*message)}, page);
  } else {
    for (const auto& message : store.search(*question, page.appetite())) {
      const auto start =
          inspect::excerpt_start(message.payload.value_or(""), question->words.value_or(""));
      if (!courier.hand_over(Letter::within(limits::excerpt_bytes, message, start), page)) break;
    }
  }
  return page.closing(object_of({{"messages", page.items()}}));
}

Tool search_messages() {
  return {
      .name = "search_messages",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::messages},
      .description =
          "Find messages, acknowledged or not, that meet all that you give. Newest first.",
      .input = object({
          optional("query", text(limits::search_bytes), "Plain words, in any order."),
          optional("fleet_id", fleet_reference(), "Its fleet."),
          optional("agent_id", agent_reference(), "Its sender or a recipient."),
          optional("type", one_of<MessageType>(), "Its type."),
          optional("correlation_id", identifier(), "Its thread."),
          from_argument(),
          to_argument(),
          optional("message_id", identifier(), "Instead, this one message, uncut."),
          limit_argument("By default, what fits in 8 KB."),
          cursor_argument(),
      }),
      .handler = Query{search},
  };
}

}  // namespace

std::vector<Tool> search_tools() { return {search_messages()}; }

}  // namespace meshledger::mcp
