#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mcp/executor/tool_executor.hpp"
#include "mcp/protocol/protocol.hpp"

namespace meshledger::mcp {

/// One session's view of inboxes as MCP resources, and its subscriptions to them. An inbox counts
/// as updated when a message arrives in it or is acknowledged.
class Resources {
 public:
  /// `send` is for the updates of the legacy era, which belong to no request.
  Resources(ToolExecutor& executor, const Services& services, Send send)
      : executor_{executor}, services_{services}, send_{std::move(send)} {}

  /// False if the method is none of theirs.
  bool serve(std::string_view method, const Json& params, const Exchange& exchange);

  /// Ends the `subscriptions/listen` of that id, if there is one, without a reply.
  void cancel(const Json& id);
  /// Ends every `subscriptions/listen` with its reply.
  void close();

 private:
  using Uris = std::set<std::string>;

  struct Listener {
    Exchange exchange;
    Uris uris;
  };

  void read(const std::string& uri, const Exchange& exchange);
  bool is_nobody_yet() const;
  void subscribe(const std::string& uri, const Exchange& exchange);
  void listen(const Json& wanted, const Exchange& exchange);
  /// The agent whose inbox it is now, if the session may read that.
  Outcome<AgentId> owner_of(const mesh::Present& present, const std::string& uri) const;
  std::optional<Refusal> check_subscription(const std::string& uri, std::size_t besides) const;
  void watch_if_needed();
  void report_changes();

  ToolExecutor& executor_;
  const Services& services_;
  Send send_;
  /// Those of the legacy era.
  Uris subscribed_;
  /// Those of the modern one, by the text of their ids.
  std::map<std::string, Listener> listeners_;
  Position next_;
  PendingCalls::Watch watch_;
};

}  // namespace meshledger::mcp
