#pragma once

#include <map>
#include <memory>
#include <string>

#include "bridges/listener/route.hpp"

namespace meshledger::bridges {

/// MCP's Streamable HTTP. A client of the legacy era has a session, and one of the modern era is
/// met anew with each request. Neither ever acts as the agent that the process was started as.
class McpEndpoint {
 public:
  /// `tokens` must outlive the endpoint.
  McpEndpoint(mcp::ToolExecutor& executor, const Tokens& tokens, mcp::Listing listed)
      : executor_{executor}, tokens_{tokens}, listed_{std::move(listed)} {}

  Routes routes();

 private:
  struct Client;
  using ClientPtr = std::shared_ptr<Client>;

  void serve(const RouteRequest& routed);
  void post(const RouteRequest& routed);
  ClientPtr meet(const RouteRequest& routed) const;
  /// Returns its id.
  std::string open_session(const ClientPtr& client);
  /// If there is none, answers the request and returns null.
  ClientPtr session_of(const RouteRequest& routed);

  mcp::ToolExecutor& executor_;
  const Tokens& tokens_;
  mcp::Listing listed_;
  std::map<std::string, ClientPtr, std::less<>> sessions_;
};

}  // namespace meshledger::bridges
