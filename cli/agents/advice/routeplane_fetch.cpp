#include <boost/asio/io_context.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>

#include "cli/agents/advice/routeplane.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli::routeplane {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;

Outcome<std::string> download(Duration timeout) {
  asio::io_context io;
  beast::tcp_stream stream{io};
  beast::error_code error;
  // Only asynchronous operations keep to a deadline.
  stream.expires_after(timeout);
  const auto note = [&error](beast::error_code outcome, auto... /*sizes*/) { error = outcome; };
  const auto succeeds = [&] {
    io.restart();
    io.run();
    return !error;
  };
  const auto failure = [&](std::string_view code) {
    if (error == beast::error::timeout)
      return refuse({"timeout"}, "{} took over {} ms", endpoint, timeout.count());
    if (error == http::error::body_limit)
      return refuse({"body_too_large"}, "{} sent over {} bytes", endpoint,
                    limits::advice_source_bytes);
    return refuse({code}, "{} cannot be read: {}", endpoint, error.message());
  };

  stream.async_connect({asio::ip::address_v4::loopback(), 4356}, note);
  if (!succeeds()) return failure("fetch_failed");

  http::request<http::empty_body> request{http::verb::get, "/v1/models", 11};
  request.set(http::field::host, "127.0.0.1:4356");
  request.set(http::field::accept, "application/json");
  request.keep_alive(false);
  http::async_write(stream, request, note);
  if (!succeeds()) return failure("fetch_failed");

  beast::flat_buffer buffer;
  http::response_parser<http::string_body> response;
  response.body_limit(limits::advice_source_bytes);
  http::async_read_header(stream, buffer, response, note);
  if (!succeeds() && error != http::error::body_limit) return failure("fetch_failed");
  if (const auto status = response.get().result_int(); status / 100 != 2)
    return refuse({status / 100 == 3 ? "redirect" : "http_status"}, "{} answered {}", endpoint,
                  status);

  if (!error) http::async_read(stream, buffer, response, note);
  if (!succeeds()) return failure("body_read_failed");
  return response.release().body();
}

}  // namespace meshledger::cli::routeplane
