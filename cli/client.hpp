#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/settings.hpp"
#include "mcp/protocol/lines.hpp"
#include "platform/formats/json/json.hpp"
#include "platform/os/process.hpp"

namespace meshledger::cli {

/// Starts `meshledger mcp` on the settings' ledger and token, and talks to it as a host would.
class Client {
 public:
  /// A request that is unanswered at `deadline` throws.
  explicit Client(const Settings& settings, Instant deadline = Instant::max());
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  /// Returns the tool's result, and throws if it is refused.
  Json call(std::string_view tool, std::initializer_list<JsonField> arguments = {});
  /// The two halves of `call`, for keeping several in flight.
  void begin_call(std::string_view tool, JsonObject arguments);
  Json end_call();
  Json request(std::string_view method, std::initializer_list<JsonField> params);

  int pid() const { return server_; }

 private:
  void ask(std::string_view method, std::initializer_list<JsonField> params);
  Json next_result();
  void send(std::initializer_list<JsonField> message) const;

  Pipe requests_ = Pipe::open();
  Pipe replies_ = Pipe::open();
  int server_;
  mcp::LineReader lines_{replies_.reader};
  Instant deadline_;
  std::int64_t last_id_ = 0;
  std::string last_method_;
};

}  // namespace meshledger::cli
