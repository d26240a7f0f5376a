#pragma once

#include <optional>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>

namespace meshledger::http {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using Socket = asio::ip::tcp::socket;

/// A socket, with or without TLS over it.
struct Wire {
  explicit Wire(Socket open) : socket{std::move(open)} {}
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;

  /// Calls `operation` with whichever of the two carries the messages.
  void use(const auto& operation) {
    if (tls) {
      operation(*tls);
    } else {
      operation(socket);
    }
  }

  Socket socket;
  std::optional<asio::ssl::stream<Socket&>> tls;
};

}  // namespace meshledger::http
