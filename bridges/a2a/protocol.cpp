#include "bridges/a2a/protocol.hpp"

#include <array>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include "platform/formats/json/json.hpp"

namespace meshledger::a2a {
namespace {

constexpr auto all_methods = std::to_array<Method>({
    {.operation = Operation::send,
     .name = "SendMessage",
     .name_in_0_3 = "message/send",
     .verb = "POST",
     .path = "/message:send"},
    {.operation = Operation::stream,
     .name = "SendStreamingMessage",
     .name_in_0_3 = "message/stream",
     .verb = "POST",
     .path = "/message:stream"},
    {.operation = Operation::list, .name = "ListTasks", .verb = "GET", .path = "/tasks"},
    {.operation = Operation::cancel,
     .name = "CancelTask",
     .name_in_0_3 = "tasks/cancel",
     .verb = "POST",
     .path = "/tasks/{}:cancel"},
    {.operation = Operation::subscribe,
     .name = "SubscribeToTask",
     .name_in_0_3 = "tasks/resubscribe",
     .verb = "POST",
     .path = "/tasks/{}:subscribe"},
    {.operation = Operation::subscribe, .verb = "GET", .path = "/tasks/{}:subscribe"},
    {.operation = Operation::get,
     .name = "GetTask",
     .name_in_0_3 = "tasks/get",
     .verb = "GET",
     .path = "/tasks/{}"},
    {.operation = Operation::get_extended_card,
     .name = "GetExtendedAgentCard",
     .name_in_0_3 = "agent/getAuthenticatedExtendedCard",
     .verb = "GET",
     .path = "/extendedAgentCard"},
    {.operation = Operation::configure_push,
     .name = "CreateTaskPushNotificationConfig",
     .name_in_0_3 = "tasks/pushNotificationConfig/set"},
    {.operation = Operation::configure_push,
     .name = "GetTaskPushNotificationConfig",
     .name_in_0_3 = "tasks/pushNotificationConfig/get"},
    {.operation = Operation::configure_push,
     .name = "ListTaskPushNotificationConfigs",
     .name_in_0_3 = "tasks/pushNotificationConfig/list"},
    {.operation = Operation::configure_push,
     .name = "DeleteTaskPushNotificationConfig",
     .name_in_0_3 = "tasks/pushNotificationConfig/delete"},
});

struct Error {
  Refusal::Code reason;
  int code;
  unsigned http_status = 400;
  std::string_view status = "FAILED_PRECONDITION";
};

constexpr std::string_view invalid = "INVALID_ARGUMENT";

constexpr auto all_errors = std::to_array<Error>({
    {.reason = errors::task_not_found, .code = -32001, .http_status = 404, .status = "NOT_FOUND"},
    {.reason = errors::task_not_cancelable, .code = -32002},
    {.reason = errors::no_push, .code = -32003},
    {.reason = errors::unsupported_operation, .code = -32004},
    {.reason = errors::unsupported_content, .code = -32005, .status = invalid},
    {.reason = errors::unsupported_version, .code = -32009},
    {.reason = errors::unparsable, .code = -32700, .status = invalid},
    {.reason = errors::invalid_request, .code = -32600, .status = invalid},
    {.reason = errors::unknown_method, .code = -32601, .http_status = 404, .status = "NOT_FOUND"},
    {.reason = Refusal::invalid_argument, .code = -32602, .status = invalid},
});

Error error_for(const Refusal& refusal) {
  const auto* found = std::ranges::find(all_errors, refusal.code, &Error::reason);
  if (found != all_errors.end()) return *found;
  return {.reason = refusal.code, .code = -32603, .http_status = 500, .status = "INTERNAL"};
}

std::vector<JsonObject> details_of(const Refusal& refusal) {
  return {object_of({{"@type", "type.googleapis.com/google.rpc.ErrorInfo"},
                     {"reason", boost::to_upper_copy(std::string{refusal.code.name})},
                     {"domain", "a2a-protocol.org"}})};
}

}  // namespace

std::span<const Method> methods() { return all_methods; }

JsonObject json_rpc_error(const Refusal& refusal) {
  return object_of({{"code", error_for(refusal).code},
                    {"message", refusal.message},
                    {"data", details_of(refusal)}});
}

JsonObject rest_error(const Refusal& refusal) {
  const auto error = error_for(refusal);
  return object_of({{"code", error.http_status},
                    {"status", error.status},
                    {"message", refusal.message},
                    {"details", details_of(refusal)}});
}

std::optional<Refusal::Code> reason_in(const Json& error) {
  const auto& details = items_in(member_of(error, "details"));
  for (const auto& known : all_errors) {
    const auto names_it = [&](const Json& detail) {
      return text_in(member_of(detail, "reason")) == known.reason.name;
    };
    if (member_of(error, "code") == known.code || std::ranges::any_of(details, names_it))
      return known.reason;
  }
  return std::nullopt;
}

std::string text_of_parts(const Json& holder) {
  std::vector<std::string_view> texts;
  for (const auto& part : items_in(member_of(holder, "parts"))) {
    if (const auto text = string_in(member_of(part, "text"))) texts.push_back(*text);
  }
  return fmt::to_string(fmt::join(texts, "\n"));
}

}  // namespace meshledger::a2a
