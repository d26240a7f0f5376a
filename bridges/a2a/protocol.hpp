#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "platform/formats/json/json_fwd.hpp"
#include "schema/refusal.hpp"

/// The names and numbers of A2A 1.0, which the server and the client share.
namespace meshledger::a2a {

inline constexpr std::string_view version = "1.0";
inline constexpr std::string_view rest_type = "application/a2a+json";

namespace bindings {
inline constexpr std::string_view json_rpc = "JSONRPC";
inline constexpr std::string_view rest = "HTTP+JSON";
}  // namespace bindings

namespace states {
inline constexpr std::string_view submitted = "TASK_STATE_SUBMITTED";
inline constexpr std::string_view working = "TASK_STATE_WORKING";
inline constexpr std::string_view completed = "TASK_STATE_COMPLETED";
inline constexpr std::string_view failed = "TASK_STATE_FAILED";
inline constexpr std::string_view canceled = "TASK_STATE_CANCELED";
inline constexpr std::string_view rejected = "TASK_STATE_REJECTED";
inline constexpr std::string_view input_required = "TASK_STATE_INPUT_REQUIRED";
inline constexpr std::string_view auth_required = "TASK_STATE_AUTH_REQUIRED";
inline constexpr std::string_view unspecified = "TASK_STATE_UNSPECIFIED";

constexpr bool is_terminal(std::string_view state) {
  return state == completed || state == failed || state == canceled || state == rejected;
}
}  // namespace states

enum class Operation : std::uint8_t {
  send,
  stream,
  get,
  list,
  cancel,
  subscribe,
  configure_push,
  get_extended_card
};

/// One spelling of an operation. A part that is empty does not exist.
struct Method {
  Operation operation;
  std::string_view name{};
  std::string_view name_in_0_3{};
  /// For REST, where `{}` is a task's id.
  std::string_view verb{};
  std::string_view path{};
};

/// In the order in which REST paths are to be tried.
std::span<const Method> methods();

/// Its errors are refusals whose codes are its reasons.
namespace errors {
inline constexpr Refusal::Code task_not_found{"TASK_NOT_FOUND"};
inline constexpr Refusal::Code task_not_cancelable{"TASK_NOT_CANCELABLE"};
inline constexpr Refusal::Code no_push{"PUSH_NOTIFICATION_NOT_SUPPORTED"};
inline constexpr Refusal::Code unsupported_operation{"UNSUPPORTED_OPERATION"};
inline constexpr Refusal::Code unsupported_content{"CONTENT_TYPE_NOT_SUPPORTED"};
inline constexpr Refusal::Code unsupported_version{"VERSION_NOT_SUPPORTED"};
inline constexpr Refusal::Code unparsable{"PARSE_ERROR"};
inline constexpr Refusal::Code invalid_request{"INVALID_REQUEST"};
inline constexpr Refusal::Code unknown_method{"METHOD_NOT_FOUND"};
}  // namespace errors

/// The `error` of a JSON-RPC response, and that of a REST one, whose `code` is the HTTP status.
JsonObject json_rpc_error(const Refusal& refusal);
JsonObject rest_error(const Refusal& refusal);

/// Which of those above either kind of `error` is, if any.
std::optional<Refusal::Code> reason_in(const Json& error);

/// The text parts of a message or an artifact, with a line break between them.
std::string text_of_parts(const Json& holder);

}  // namespace meshledger::a2a
