#pragma once

#include "platform/http/budget.hpp"
#include "platform/http/server.hpp"
#include "platform/http/transport.hpp"

namespace meshledger::http {

/// One client's requests, one after another. It lives for as long as it is open.
class Connection {
 public:
  /// `tls` may be null. It, `gate` and `budget` must outlive the connection.
  static std::weak_ptr<Connection> open(Socket socket, asio::ssl::context* tls, const Gate& gate,
                                        Budget& budget);

  virtual ~Connection() = default;
  virtual void close() = 0;
};

}  // namespace meshledger::http
