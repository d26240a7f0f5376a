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
  McpEndpoint(mcp::Desk& desk, const Tokens& tokens, mcp::Listing listed)
      : desk_{desk}, tokens_{tokens}, listed_{std::move(listed)} {}

  Routes routes();

 private:
  struct Client;
  using ClientPtr = std::shared_ptr<Client>;

  void serve(const Visit& visit);
  void post(const Visit& visit);
  ClientPtr meet(const Visit& visit) const;
  /// Returns its id.
  std::string open_session(const ClientPtr& client);
  /// If there is none, answers the request and returns null.
  ClientPtr session_of(const Visit& visit);

  mcp::Desk& desk_;
  const Tokens& tokens_;
  mcp::Listing listed_;
  std::map<std::string, ClientPtr, std::less<>> sessions_;
};

}  // namespace meshledger::bridges
