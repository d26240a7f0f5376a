#include "bridges/listener/route.hpp"

#include "schema/limits.hpp"

namespace meshledger::bridges {

bool Route::matches(const std::vector<std::string>& segments) const {
  auto rest = path;
  for (const auto& segment : segments) {
    if (rest.empty() || rest == "/**") return !rest.empty();
    const auto wanted = rest.substr(1, rest.find('/', 1) - 1);
    if (wanted != "*" && wanted != segment) return false;
    rest.remove_prefix(wanted.size() + 1);
  }
  return rest.empty() || rest == "/**";
}

void submit(mcp::ToolExecutor& executor, InternalCall internal_call) {
  const bool is_query = std::holds_alternative<mcp::Query>(internal_call.handler);
  const auto tool = std::make_shared<const mcp::Tool>(
      mcp::Tool{.name = "http",
                .toolsets = {},
                .description = "",
                .input = mcp::schemas::any_object(limits::line_bytes),
                .handler = std::move(internal_call.handler),
                .may_wait = is_query});
  // The request only refers to its tool, so its reply keeps that alive.
  executor.submit({.tool = *tool,
                   .arguments = std::move(internal_call.arguments),
                   .reply = [tool, reply = std::move(internal_call.reply)](
                                mcp::Answer answer) { reply(std::move(answer)); },
                   .cancelled = internal_call.cancelled});
}

unsigned status_of(const Refusal& refusal) {
  const auto code = refusal.code;
  if (code == Refusal::invalid_argument) return 400;
  if (code == Refusal::not_found || code == Refusal::unknown_run) return 404;
  return code == Refusal::busy || code == Refusal::cluster_unreachable ? 503 : 500;
}

http::Response response_to(const mcp::Answer& answer, unsigned status) {
  if (answer) return http::json_response(status, *answer);
  return http::error_response(status_of(answer.refusal()), answer.refusal().message);
}

mcp::Request::Reply answering(const RouteRequest& routed, unsigned status) {
  return [reply = routed.reply, status](const mcp::Answer& answer) {
    reply->send(response_to(answer, status));
  };
}

}  // namespace meshledger::bridges
