#include "platform/http/connection.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include "platform/limits.hpp"

namespace meshledger::http {
namespace {

namespace beast = boost::beast::http;
using Parser = beast::request_parser<beast::string_body>;

constexpr std::size_t read_bytes = 64 * limits::kibibyte;
constexpr std::string_view invitation = "HTTP/1.1 100 Continue\r\n\r\n";

/// A socket that takes both kinds reports an IPv4 address as one of IPv6.
asio::ip::address plain(const asio::ip::address& address) {
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
  return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
}

Response oversized(std::size_t most) {
  return error_response(413, fmt::format("the body is too long; the limit is {} bytes", most));
}

Response out_of_memory() {
  return error_response(503, fmt::format("other requests and replies fill the listener's {} MiB; "
                                         "this one was not carried out, so try again",
                                         limits::http_buffer_bytes / limits::mebibyte))
      .with("Retry-After", "1");
}

class OpenConnection final : public Connection,
                             public std::enable_shared_from_this<OpenConnection> {
 public:
  OpenConnection(Socket socket, const Gate& gate, Budget& budget)
      : wire_{std::move(socket)}, timer_{wire_.socket.get_executor()}, gate_{gate}, share_{budget} {
    ErrorCode gone;
    std::ignore = wire_.socket.set_option(asio::ip::tcp::no_delay{true}, gone);
    is_from_loopback_ = plain(wire_.socket.remote_endpoint(gone).address()).is_loopback();
    local_address_ = plain(wire_.socket.local_endpoint(gone).address()).to_string();
  }

  void start(asio::ssl::context* tls) {
    allow(limits::http_head_timeout);
    if (tls == nullptr) {
      read_head();
      return;
    }
    wire_.tls.emplace(wire_.socket, *tls)
        .async_handshake(asio::ssl::stream_base::server,
                         [self = shared_from_this()](ErrorCode error) {
                           error ? self->close() : self->read_head();
                         });
  }

  void close() override {
    ErrorCode gone;
    std::ignore = wire_.socket.close(gone);
    timer_.cancel();
    if (reply_) reply_->drop();
  }

 private:
  using Step = void (OpenConnection::*)(ErrorCode, std::size_t);

  /// One type for every step, so that each of Beast's operations is compiled once.
  struct Then {
    std::shared_ptr<OpenConnection> self;
    Step step;

    void operator()(ErrorCode error, std::size_t bytes) const {
      if (self->wire_.socket.is_open()) (*self.*step)(error, bytes);
    }
  };

  Then then(Step step) { return {.self = shared_from_this(), .step = step}; }

  void read_head() {
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(limits::http_head_bytes);
    parser_->body_limit(UINT64_MAX);
    wire_.use([this](auto& stream) {
      beast::async_read_header(stream, input_, *parser_, then(&OpenConnection::judge_head));
    });
  }

  void judge_head(ErrorCode error, std::size_t bytes) {
    // Beast counts a head's first line apart from the rest.
    if (!error && bytes > limits::http_head_bytes) error = beast::error::header_limit;
    if (error) {
      refuse_unreadable(error);
      return;
    }
    auto target = Target::parse(parser_->get().target());
    if (!target) {
      answer(error_response(400, "the path is malformed; percent-encode it"));
      return;
    }
    request_ = request_for(*std::move(target));
    auto verdict = gate_(request_);
    if (auto* intake = std::get_if<Intake>(&verdict)) {
      intake_ = std::move(*intake);
      invite_body();
    } else {
      answer(std::get<Response>(verdict));
    }
  }

  Request request_for(Target target) const {
    const auto& head = parser_->get();
    Request request{.method = std::string{head.method_string()},
                    .target = std::move(target),
                    .is_from_loopback = is_from_loopback_,
                    .local_address = local_address_};
    for (const auto& field : head) {
      const auto [entry, is_first] = request.headers.try_emplace(
          boost::to_lower_copy(std::string{field.name_string()}), field.value());
      if (!is_first) entry->second.append(", ").append(field.value());
    }
    return request;
  }

  void invite_body() {
    allow(limits::http_body_timeout);
    const auto declared = parser_->content_length().value_or(0);
    parser_->body_limit(intake_.most_body_bytes);
    if (declared > intake_.most_body_bytes) {
      answer(oversized(intake_.most_body_bytes));
    } else if (request_.header("expect") && !parser_->is_done() && share_.has_room_for(declared)) {
      wire_.use([this](auto& stream) {
        asio::async_write(stream, asio::buffer(invitation), then(&OpenConnection::read_body));
      });
    } else {
      read_body({}, 0);
    }
  }

  /// A body is charged in full before it is read, so that uploads cannot starve one another half
  /// way. One that comes in chunks has no length, and is charged as it grows.
  void read_body(ErrorCode error, std::size_t /*bytes*/) {
    const auto size = parser_->content_length().value_or(parser_->get().body().size());
    if (error) {
      refuse_unreadable(error);
    } else if (!share_.has_room_for(size)) {
      answer(out_of_memory());
    } else if (parser_->is_done()) {
      hand_over();
    } else {
      share_.hold(size);
      input_.reserve(std::min(read_bytes, parser_->content_length().value_or(read_bytes)));
      wire_.use([this](auto& stream) {
        beast::async_read_some(stream, input_, *parser_, then(&OpenConnection::read_body));
      });
    }
  }

  void hand_over() {
    request_.body = std::move(parser_->get().body());
    const auto reply = begin_reply();
    std::exchange(intake_, {}).handle(std::move(request_), reply);
    if (!reply->is_over() && input_.size() == 0) listen();
  }

  void refuse_unreadable(ErrorCode error) {
    if (error == beast::error::header_limit) {
      answer(error_response(431, fmt::format("the headers are too long; the limit is {} bytes",
                                             limits::http_head_bytes)));
    } else if (error == beast::error::body_limit) {
      answer(oversized(intake_.most_body_bytes));
    } else if (error.category() == make_error_code(beast::error::bad_method).category() &&
               error != beast::error::end_of_stream) {
      answer(error_response(400, "this is not HTTP: " + error.message()));
    } else {
      close();
    }
  }

  void answer(const Response& response) { begin_reply()->send(response); }

  ReplyPtr begin_reply() {
    const auto& head = parser_->get();
    allow_for_ever();
    std::string{}.swap(parser_->get().body());
    share_.hold(0);
    reply_ = std::make_shared<Reply>(
        Reply::Line{.is_persistent = parser_->is_done() && parser_->keep_alive(),
                    .takes_chunks = head.version() >= 11,
                    .wants_head_only = head.method() == beast::verb::head,
                    .wake = [weak = weak_from_this()] {
                      if (const auto self = weak.lock()) self->write();
                    }});
    return reply_;
  }

  /// Only a read shows that a client has gone while it waits.
  void listen() {
    is_listening_ = true;
    input_.shrink_to_fit();
    wire_.use([this](auto& stream) {
      stream.async_read_some(input_.prepare(limits::kibibyte), then(&OpenConnection::on_idle_read));
    });
  }

  void on_idle_read(ErrorCode error, std::size_t bytes) {
    is_listening_ = false;
    input_.commit(bytes);
    if (!error && !reply_) {
      is_lingering_ ? discard({}, 0) : read_head();
    } else if (error && (!reply_ || reply_->is_streaming())) {
      close();
    } else if (error) {
      // It may have shut only its own half, to wait for an answer that is about to come.
      allow(limits::http_linger);
      reply_->note_disconnect();
    }
  }

  void write() {
    if (!reply_) return;
    if (share_.would_exceed_further(reply_->held())) {
      reply_->abandon();
      allow({});
      return;
    }
    share_.hold(reply_->held());
    if (is_writing_) {
      if (reply_->unsent() > limits::unsent_reply_bytes && !reply_->is_over()) allow({});
    } else if (reply_->unsent() > 0) {
      is_writing_ = true;
      allow(limits::http_stall_timeout);
      wire_.use([this](auto& stream) {
        stream.async_write_some(asio::buffer(reply_->next_bytes()), then(&OpenConnection::go_on));
      });
    } else if (reply_->is_over()) {
      await_next_request();
    } else {
      allow(limits::heartbeat);
    }
  }

  void go_on(ErrorCode error, std::size_t bytes) {
    is_writing_ = false;
    reply_->note_sent(bytes);
    error ? close() : write();
  }

  void await_next_request() {
    is_lingering_ = !std::exchange(reply_, nullptr)->is_persistent();
    allow(is_lingering_ ? limits::http_linger : limits::http_idle_timeout);
    ErrorCode gone;
    if (is_lingering_) std::ignore = wire_.socket.shutdown(Socket::shutdown_send, gone);
    if (!is_listening_) is_lingering_ ? discard({}, 0) : read_head();
  }

  /// Closing with input unread would reset the connection, and take the reply with it.
  void discard(ErrorCode error, std::size_t /*bytes*/) {
    input_.clear();
    error
        ? close()
        : wire_.socket.async_read_some(input_.prepare(read_bytes), then(&OpenConnection::discard));
  }

  void allow_for_ever() { deadline_ = Instant::max(); }

  /// The timer is set only to be earlier, and so seldom. It also keeps the connection alive.
  void allow(Duration timeout) {
    deadline_ = Instant::clock::now() + timeout;
    if (deadline_ < alarm_) set_alarm();
  }

  void set_alarm() {
    alarm_ = deadline_;
    timer_.expires_at(alarm_);
    timer_.async_wait([self = shared_from_this()](ErrorCode cancelled) {
      if (!cancelled && self->wire_.socket.is_open()) self->ring();
    });
  }

  void ring() {
    if (Instant::clock::now() >= deadline_) {
      if (!reply_ || !reply_->is_streaming() || reply_->is_over() || is_writing_) {
        close();
        return;
      }
      reply_->beat();
    }
    set_alarm();
  }

  Transport wire_;
  asio::steady_timer timer_;
  const Gate& gate_;
  Budget::Share share_;
  bool is_from_loopback_ = false;
  std::string local_address_;

  boost::beast::flat_buffer input_{2 * read_bytes};
  std::unique_ptr<Parser> parser_;
  Request request_;
  Intake intake_;
  /// From the end of a request until all of its reply has left.
  ReplyPtr reply_;

  Instant deadline_;
  Instant alarm_ = Instant::max();
  bool is_listening_ = false;
  bool is_writing_ = false;
  bool is_lingering_ = false;
};

}  // namespace

std::weak_ptr<Connection> Connection::open(Socket socket, asio::ssl::context* tls, const Gate& gate,
                                           Budget& budget) {
  const auto connection = std::make_shared<OpenConnection>(std::move(socket), gate, budget);
  connection->start(tls);
  return connection;
}

}  // namespace meshledger::http
