#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>

#include "mcp/resources.hpp"

namespace meshledger::mcp {

/// One client's JSON-RPC conversation, whatever carries it.
class Session {
 public:
  using Send = std::function<void(const Json&)>;

  /// The desk must deliver no reply once the session is gone. A tool that is not listed can still
  /// be called.
  Session(Desk& desk, Listing listed, Send send)
      : desk_{desk}, listed_{std::move(listed)}, send_{std::move(send)} {}

  /// Takes one message. Its reply may be sent later, and after those of later messages.
  void receive(std::string_view text);
  /// Answers a message that was too long to be kept.
  void refuse_oversized();
  /// Answers the requests that would otherwise stay open for ever.
  void close() { resources_.close(); }

 private:
  void receive_batch(JsonArray& messages);
  void receive_one(Json& message, const Respond& respond);
  void dispatch(std::string_view method, Json& params, const Exchange& exchange);
  JsonObject initialize(const Json& params);
  void call_tool(Json& params, const Exchange& exchange);
  Progress progress_for(const Json& token, const std::stop_token& cancelled,
                        const std::string& activity) const;
  void cancel(const Json& id);

  Desk& desk_;
  Listing listed_;
  Send send_;
  Resources resources_{desk_, send_};
  /// The revision agreed on by `initialize`.
  std::string revision_;
  /// The calls that can be cancelled, by the text of their ids.
  std::map<std::string, std::stop_source> running_;
};

}  // namespace meshledger::mcp
