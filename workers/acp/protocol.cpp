#include "workers/acp/protocol.hpp"

#include "platform/formats/unicode.hpp"
#include "workers/acp/tool_calls.hpp"

namespace meshledger::workers::acp {
namespace {

/// `used` and `size` are the context's, and nobody is billed by them. The cost is the session's so
/// far, and may be in any currency.
void parse_usage_update(const Json& update, WorkerOutput& worker_output) {
  const auto& cost = member_of(update, "cost");
  if (member_of(cost, "currency") != "USD") return;
  auto total = sum_of(worker_output.meter.totals());
  total.cost = std::max(total.cost, UsageReport{.dollars = member_of(cost, "amount")}.usage().cost);
  worker_output.meter.set_totals({{"", total}});
}

/// The protocol has not settled this. Whether the input holds what was cached shows in the total.
void parse_turn_usage(const Json& usage, WorkerOutput& worker_output) {
  auto turn =
      UsageReport{.input = {member_of(usage, "inputTokens")},
                  .cache_read = member_of(usage, "cachedReadTokens"),
                  .cache_write = member_of(usage, "cachedWriteTokens"),
                  .output = {member_of(usage, "outputTokens"), member_of(usage, "thoughtTokens")}}
          .usage();
  const auto cached = turn.cache_read_tokens.value_or(0) + turn.cache_write_tokens.value_or(0);
  const auto thought = unsigned_in(member_of(usage, "thoughtTokens")).value_or(0);
  if (unsigned_in(member_of(usage, "totalTokens")).value_or(0) + thought >= turn.tokens() + cached)
    turn.input_tokens += cached;
  turn.cost = sum_of(worker_output.meter.totals()).cost;
  worker_output.meter.set_totals({{"", turn}});
}

void parse_update(const Json& update, WorkerOutput& worker_output) {
  const auto& type = member_of(update, "sessionUpdate");
  if (type == "usage_update") parse_usage_update(update, worker_output);
  if (worker_output.is_replaying) return;
  if (type == "agent_message_chunk")
    worker_output.say_piece(text_in(member_at(update, {"content", "text"})));
  if (type == "tool_call" || type == "tool_call_update") {
    worker_output.finish_line();
    // The answer is what the agent says after its last call.
    if (type == "tool_call" && !worker_output.answer.empty())
      worker_output.end_of_answer = std::exchange(worker_output.answer, {});
    parse_tool_update(update, worker_output);
  }
}

void parse_end_of_turn(const Json& result, WorkerOutput& worker_output) {
  worker_output.finish_line();
  worker_output.set_answer(std::string{worker_output.answer.empty() ? worker_output.end_of_answer
                                                                    : worker_output.answer});
  parse_turn_usage(member_of(result, "usage"), worker_output);
  const auto& reason = member_of(result, "stopReason");
  worker_output.has_finished = reason == "end_turn";
  if (!reason.is_string()) {
    worker_output.breach = "ended its turn without a stopReason";
  } else if (!worker_output.has_finished) {
    worker_output.fail(reason == "cancelled" ? "its turn was cancelled"
                                             : "its turn ended with " + as_string(reason));
  }
}

void parse_answer(Request request, const Json& message, WorkerOutput& worker_output) {
  const auto& result = member_of(message, "result");
  // Loading a session repeats its history, until the answer.
  worker_output.is_replaying = request == Request::initialize;
  if (const auto& error = member_of(message, "error"); !error.is_null()) {
    constexpr int needs_login = -32'000;
    constexpr int unauthorized = 401;
    const auto& code = member_of(error, "code");
    const auto& data = member_of(error, "data");
    // Gemini CLI gives its provider's HTTP status as the code.
    worker_output.fail(fmt::format("{}{}", text_in(member_of(error, "message")),
                                   data.empty() ? "" : ' ' + to_text(data)),
                       code == needs_login ? Json(unauthorized) : code);
  } else if (request == Request::prompt) {
    parse_end_of_turn(result, worker_output);
  } else if (request != Request::initialize) {
    worker_output.name_session(member_of(result, "sessionId"));
    const auto& chosen = member_of(model_option_in(result), "currentValue");
    worker_output.models.clear();
    worker_output.name_model(
        text_in(chosen.is_string() ? chosen : member_at(result, {"models", "currentModelId"})));
  }
}

}  // namespace

std::optional<Request> request_answered_by(const Json& message) {
  const auto id = integer_in(member_of(message, "id")).value_or(0);
  const bool is_ours =
      id >= static_cast<int>(Request::initialize) && id <= static_cast<int>(Request::prompt);
  if (!is_ours || !member_of(message, "method").is_null()) return std::nullopt;
  return static_cast<Request>(id);
}

const Json& model_option_in(const Json& result) {
  const auto& options = items_in(member_of(result, "configOptions"));
  const auto option = std::ranges::find_if(
      options, [](const Json& each) { return member_of(each, "category") == "model"; });
  static const Json none;
  return option == options.end() ? none : *option;
}

bool parse_message(const Json& message, WorkerOutput& worker_output) {
  if (member_of(message, "jsonrpc") != "2.0") return false;
  if (const auto request = request_answered_by(message)) {
    parse_answer(*request, message, worker_output);
    return true;
  }
  const auto& method = member_of(message, "method");
  if (method != "session/update") return method.is_string();
  const auto& update = member_at(message, {"params", "update"});
  parse_update(update, worker_output);
  return update.is_object();
}

Runtime runtime_for(const std::string& name, const settings::AcpAgent& agent) {
  return {.id = "acp:" + name,
          .command = agent.command,
          .remedy = fmt::format("install {}, or correct {}", agent.command.front(),
                                settings::acp_agents.name),
          .models = Runtime::Models::with_or_without_provider,
          .resumes = true,
          .may_put_result_in_answer = true,
          .speaks_acp = true,
          .reports_cost = agent.reports_cost,
          .open_dialog = open_dialog,
          .parse_event = parse_message};
}

}  // namespace meshledger::workers::acp
