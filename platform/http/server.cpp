#include "platform/http/server.hpp"

#include <map>
#include <stdexcept>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fcntl.h>

#include "platform/http/connection.hpp"
#include "platform/limits.hpp"

namespace meshledger::http {
namespace {

using asio::ip::tcp;

asio::ssl::context tls_with(const Certificate& certificate) {
  asio::ssl::context tls{asio::ssl::context::tls_server};
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  const auto require = [](ErrorCode error, const Path& file, std::string_view what) {
    if (error)
      throw std::invalid_argument{
          fmt::format("{} is not {}: {}", file.string(), what, error.message())};
  };
  const auto chain = read_whole_file(certificate.chain, limits::mebibyte);
  const auto key = read_whole_file(certificate.key, limits::mebibyte);
  ErrorCode error;
  require(tls.use_certificate_chain(asio::buffer(chain), error), certificate.chain,
          "a certificate in PEM");
  require(tls.use_private_key(asio::buffer(key), asio::ssl::context::pem, error), certificate.key,
          "that certificate's key in PEM");
  if (SSL_CTX_check_private_key(tls.native_handle()) != 1)
    throw std::invalid_argument{certificate.key.string() + " is not that certificate's key"};
  return tls;
}

tcp::acceptor acceptor_for(asio::io_context& io, const Binding& binding) {
  try {
    const auto found = tcp::resolver{io}.resolve(binding.host, std::to_string(binding.port),
                                                 tcp::resolver::passive);
    const auto endpoint = found.begin()->endpoint();
    if (!endpoint.address().is_loopback() && !binding.certificate && !binding.may_be_plain) {
      throw std::invalid_argument{fmt::format(
          "{} is not loopback, so tokens would cross the network in the clear; give `meshledger "
          "serve` --cert and --key, or --insecure",
          binding.host)};
    }
    return {io, endpoint};
  } catch (const boost::system::system_error& failure) {
    throw std::runtime_error{fmt::format("cannot listen on {} port {}: {}", binding.host,
                                         binding.port, failure.code().message())};
  }
}

}  // namespace

class Server::Loop {
 public:
  Loop(const Binding& binding, Gate gate)
      : gate_{std::move(gate)},
        tls_{binding.certificate ? std::optional{tls_with(*binding.certificate)} : std::nullopt},
        acceptor_{acceptor_for(io_, binding)} {
    accept();
  }

  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  ~Loop() {
    for (const auto& each : connections_) {
      if (const auto connection = each.lock()) connection->close();
    }
  }

  tcp::endpoint endpoint() const { return acceptor_.local_endpoint(); }

  void await(int descriptor, std::function<void()> handler) {
    if (descriptor < 0 || awaited_.contains(descriptor)) return;
    auto& copy =
        awaited_.try_emplace(descriptor, io_, fcntl(descriptor, F_DUPFD_CLOEXEC, 0)).first->second;
    copy.async_wait(asio::posix::descriptor_base::wait_read,
                    [this, descriptor, handler = std::move(handler)](ErrorCode /*error*/) {
                      awaited_.erase(descriptor);
                      handler();
                    });
  }

  bool turn(Duration timeout, Duration longest) {
    if ((timeout > Duration{} ? io_.run_one_for(timeout) : io_.poll_one()) == 0) return false;
    const auto end = Instant::clock::now() + longest;
    while (io_.poll_one() > 0 && Instant::clock::now() < end) {
    }
    return true;
  }

 private:
  void accept() {
    acceptor_.async_accept([this](ErrorCode error, Socket socket) {
      if (error) {
        // Without a descriptor to spare, trying again at once would fail at once.
        rest_.expires_after(limits::http_accept_pause);
        rest_.async_wait([this](ErrorCode /*cancelled*/) { accept(); });
        return;
      }
      validate(std::move(socket));
      accept();
    });
  }

  void validate(Socket socket) {
    std::erase_if(connections_, [](const auto& connection) { return connection.expired(); });
    if (connections_.size() < limits::http_connections) {
      connections_.push_back(
          Connection::open(std::move(socket), tls_ ? &*tls_ : nullptr, gate_, budget_));
    } else if (!tls_) {
      Reply reply{{.wake = [] {}}};
      reply.send(error_response(
          503, fmt::format("{} connections are open, which is the limit", connections_.size())));
      ErrorCode gone;
      socket.write_some(asio::buffer(reply.next_bytes()), gone);
    }
  }

  Gate gate_;
  Budget budget_;
  std::optional<asio::ssl::context> tls_;
  asio::io_context io_{1};
  tcp::acceptor acceptor_;
  asio::steady_timer rest_{io_};
  std::vector<std::weak_ptr<Connection>> connections_;
  std::map<int, asio::posix::stream_descriptor> awaited_;
};

Server::Server(const Binding& binding, Gate gate)
    : loop_{std::make_unique<Loop>(binding, std::move(gate))},
      url_{.is_secure = binding.certificate.has_value(),
           .host = loop_->endpoint().address().to_string(),
           .port = std::to_string(loop_->endpoint().port())},
      is_on_loopback_{loop_->endpoint().address().is_loopback()} {}

Server::~Server() = default;

void Server::await(int descriptor, std::function<void()> handler) {
  loop_->await(descriptor, std::move(handler));
}

bool Server::turn(Duration timeout, Duration longest) { return loop_->turn(timeout, longest); }

}  // namespace meshledger::http
