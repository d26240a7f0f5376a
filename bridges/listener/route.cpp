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

void submit(mcp::Desk& desk, Petition petition) {
  const bool is_query = std::holds_alternative<mcp::Query>(petition.handler);
  const auto tool = std::make_shared<const mcp::Tool>(
      mcp::Tool{.name = "http",
                .toolsets = {},
                .description = "",
                .input = mcp::shapes::any_object(limits::line_bytes),
                .handler = std::move(petition.handler),
                .may_wait = is_query});
  // The request only refers to its tool, so its reply keeps that alive.
  desk.submit({.tool = *tool,
               .arguments = std::move(petition.arguments),
               .reply = [tool, reply = std::move(petition.reply)](
                            mcp::Answer answer) { reply(std::move(answer)); },
               .cancelled = petition.cancelled});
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

mcp::Request::Reply answering(const Visit& visit, unsigned status) {
  return [reply = visit.reply, status](const mcp::Answer& answer) {
    reply->send(response_to(answer, status));
  };
}

}  // namespace meshledger::bridges
