#pragma once

#include <optional>

#include "bridges/a2a/agents_file.hpp"
#include "bridges/listener/allowed_hosts.hpp"
#include "bridges/routes/mcp_endpoint.hpp"
#include "bridges/routes/streams.hpp"
#include "bridges/web/page.hpp"

namespace meshledger::bridges {

/// The one HTTP listener: it checks each request's token, and runs the routes on its own executor.
class Listener {
 public:
  struct Options {
    http::Binding binding;
    std::optional<http::Url> published{};
    mcp::Listing listed{};
    std::vector<a2a::ServedAgent> agents{};
    /// Whether the acting ticket may act. If not, it reads as the other one does.
    bool page_may_act = false;
  };

  /// Of `process` it shares only what threads can. Throws if it cannot or may not bind.
  Listener(const mcp::Services& process, const Options& options);

  const std::string& base() const { return allowed_hosts_.usual_base(); }
  const Tokens& tokens() const { return tokens_; }

  /// Serves until `interrupt` can be read.
  void run(const Descriptor& interrupt);

 private:
  std::variant<http::Response, http::Intake> judge(const http::Request& request);
  /// `route` may be null.
  Outcome<Principal> identify(std::string_view secret, const http::Request& request,
                              const Route* route) const;
  std::optional<http::Response> check_request(const http::Request& request, const Route& route,
                                              const Principal& principal) const;

  mcp::ToolFilter tool_filter_;
  projections::Store store_;
  workers::WorkingDirectory working_directory_;
  mcp::Keyring keyring_;
  mcp::ToolExecutor executor_;
  Tokens tokens_;
  McpEndpoint mcp_;
  Streams streams_;
  web::Page page_;
  std::vector<a2a::ServedAgent> agents_;
  Routes routes_;
  /// After all that its handlers use, since it calls them once more as it closes.
  http::Server server_;
  AllowedHosts allowed_hosts_;
};

/// The host and the port that the settings name.
http::Binding binding_in(const Environment& environment);

}  // namespace meshledger::bridges
