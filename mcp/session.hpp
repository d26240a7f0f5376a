#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "mcp/desk.hpp"

namespace meshledger::mcp {

/// One client's JSON-RPC conversation, in either era of MCP: the legacy one that opens with
/// `initialize`, and the modern one in which each request names its protocol version.
class Session {
 public:
  using Send = std::function<void(const Json&)>;

  /// The desk must not be used once the session is gone.
  Session(Desk& desk, Send send) : desk_{desk}, send_{std::move(send)} {}

  /// Takes one message. Its reply may be sent later, and after those of later messages.
  void receive(std::string_view text);
  /// Answers a message that was too long to be kept.
  void refuse_oversized();

 private:
  /// Called once for each message, with nothing if it gets no response.
  using Respond = std::function<void(std::optional<Json>)>;
  class Exchange;

  void receive_batch(JsonInput& messages);
  void receive_one(JsonInput& message, const Respond& respond);
  void dispatch(const std::string& method, JsonInput& params, const Exchange& exchange);
  Json initialize(const JsonInput& offered);
  void call_tool(JsonInput& params, const Exchange& exchange);
  Progress progress_for(const Json& token, const std::stop_token& cancelled) const;

  Desk& desk_;
  Send send_;
  /// The revision agreed on by `initialize`.
  std::string revision_;
  /// The calls that can be cancelled, by the text of their ids.
  std::map<std::string, std::stop_source> running_;
};

}  // namespace meshledger::mcp
