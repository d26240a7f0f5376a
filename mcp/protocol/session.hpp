#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>

#include "mcp/protocol/resources.hpp"

namespace meshledger::mcp {

/// One client's JSON-RPC conversation, whatever carries it.
class Session {
 public:
  /// `services` must outlive the session, and the executor must deliver no reply once it is gone. A
  /// tool that is not listed can still be called.
  Session(ToolExecutor& executor, const Services& services, Listing listed, Send send)
      : executor_{executor},
        services_{services},
        listed_{std::move(listed)},
        send_{std::move(send)} {}

  /// Takes one message. Its reply may be sent later, and after those of later messages.
  void receive(std::string_view text);
  /// The same, for a transport that gives each message its own way back.
  void receive(Json& message, const Channel& channel);
  /// Answers a message that was too long to be kept.
  void refuse_oversized();
  /// The request of that id, if it is still open, gets no response.
  void cancel(const Json& id);
  /// Answers the requests that would otherwise stay open for ever.
  void close() { resources_.close(); }
  /// Answers each call that the executor has yet to answer. The executor must then deliver nothing.
  void refuse_open_calls(const Refusal& refusal);

 private:
  struct OpenCall {
    const Tool* tool;
    Exchange exchange;
    std::stop_source cancellation{};
  };

  void receive_batch(JsonArray& messages, const Channel& channel);
  void receive_one(Json& message, const Channel& channel);
  void dispatch(std::string_view method, Json& params, const Exchange& exchange);
  JsonObject initialize(const Json& params);
  void call_tool(Json& params, const Exchange& exchange);

  ToolExecutor& executor_;
  const Services& services_;
  Listing listed_;
  Send send_;
  Resources resources_{executor_, services_, send_};
  /// The revision agreed on by `initialize`.
  std::string revision_;
  /// By the text of their ids.
  std::map<std::string, OpenCall> running_;
};

}  // namespace meshledger::mcp
