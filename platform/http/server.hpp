#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "platform/http/reply.hpp"
#include "platform/os/file.hpp"

namespace meshledger::http {

/// PEM files.
struct Certificate {
  Path chain;
  Path key;
};

struct Binding {
  /// An address, or a name of one.
  std::string host;
  /// 0 is any free one.
  std::uint16_t port = 0;
  std::optional<Certificate> certificate{};
  /// Whether it may be off loopback without a certificate.
  bool may_be_plain = false;
};

/// What becomes of a request whose head was found good.
struct Intake {
  std::size_t most_body_bytes = 0;
  std::function<void(Request, const ReplyPtr&)> handle;
};

/// Judges a request by its head, so that nobody without a token has a body read.
using Gate = std::function<std::variant<Response, Intake>(const Request&)>;

/// An HTTP/1.1 listener that does its work within `turn`, on the caller's thread.
class Server {
 public:
  /// Throws std::runtime_error if it cannot bind, and std::invalid_argument if it may not.
  Server(const Binding& binding, Gate gate);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// With the address and the port that it has.
  const Url& url() const { return url_; }
  bool is_on_loopback() const { return is_on_loopback_; }

  /// Has a turn call `handler`, once, when `descriptor` can be read. Passes over one that is
  /// negative, or awaited already.
  void await(int descriptor, std::function<void()> handler);

  /// Waits up to `timeout` for something to do, and does what there is for at most `longest`.
  /// Returns whether there was anything.
  bool turn(Duration timeout, Duration longest);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
  Url url_;
  bool is_on_loopback_;
};

}  // namespace meshledger::http
