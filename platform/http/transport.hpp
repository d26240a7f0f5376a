#pragma once

#include <optional>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>

namespace meshledger::http {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using Socket = asio::ip::tcp::socket;

/// A socket, with or without TLS over it.
struct Transport {
  explicit Transport(Socket open) : socket{std::move(open)} {}
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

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
