#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "bridges/listener/tokens.hpp"
#include "mcp/executor/tool_executor.hpp"
#include "platform/http/reply.hpp"

namespace meshledger::bridges {

/// A request that has passed the gate.
struct RouteRequest {
  http::Request request;
  Principal principal;
  /// The URL under which its client finds the routes.
  std::string base;
  http::ReplyPtr reply;

  const std::string& segment(std::size_t index) const { return request.target.path.at(index); }
};

/// The one declaration of a route. The operator's token opens each but an invitation's.
struct Route {
  enum class Access : std::uint8_t {
    operator_only,
    /// MeshFleet's local routes, whose token may be in the query as that of a stream may.
    operator_on_loopback,
    any_agent,
    /// Its ticket opens it too, and an agent's token its own inbox.
    stream,
    /// The page's two tickets open it too, and may be in the query.
    page,
    /// Only the secret in a one-time link for a passkey opens it.
    invitation,
  };

  /// `*` stands for one segment, and a closing `**` for any number.
  std::string_view path;
  std::vector<std::string_view> methods;
  Access access = Access::operator_only;
  std::size_t most_body_bytes = 0;
  std::function<void(RouteRequest)> handle;

  bool matches(const std::vector<std::string>& segments) const;
};

using Routes = std::vector<Route>;

/// A call, by the operator, of a tool that is in no catalog. So a route shares the executor's
/// commits, its pending calls and its dispatcher.
struct InternalCall {
  decltype(mcp::Tool::handler) handler;
  mcp::Request::Reply reply;
  std::stop_token cancelled{};
  /// `idempotency_key`, and whatever tells a repetition from another request.
  JsonObject arguments{};
};

void submit(mcp::ToolExecutor& executor, InternalCall internal_call);

/// The HTTP status that says most nearly the same.
unsigned status_of(const Refusal& refusal);
/// `status` is for an answer that is no refusal.
http::Response response_to(const mcp::Answer& answer, unsigned status = 200);
/// Sends the result to the caller.
mcp::Request::Reply answering(const RouteRequest& routed, unsigned status = 200);

}  // namespace meshledger::bridges
