#include "platform/http/reply.hpp"

#include <boost/beast/http/status.hpp>

namespace meshledger::http {

void Reply::send(const Response& response) {
  if (is_over_) return;
  if (is_streaming()) {
    end_stream();
    return;
  }
  const bool has_body = response.status != 204 && response.status != 304;
  add_head(response.status, response.headers,
           has_body ? fmt::format("Content-Length: {}\r\n", response.body.size()) : "");
  if (!line_.wants_head_only) waiting_ += response.body;
  finish();
}

void Reply::open_stream(std::function<std::string()> heartbeat) {
  if (is_over_ || is_streaming()) return;
  heartbeat_ = std::move(heartbeat);
  line_.is_persistent &= line_.takes_chunks;
  // The second keeps nginx from holding events back.
  add_head(200, {{"Content-Type", std::string{event_stream_type}}, {"X-Accel-Buffering", "no"}},
           line_.takes_chunks ? "Transfer-Encoding: chunked\r\n" : "");
  line_.wake();
}

void Reply::write(std::string_view events) {
  if (is_over_ || events.empty()) return;
  waiting_ += line_.takes_chunks ? fmt::format("{:x}\r\n{}\r\n", events.size(), events) : events;
  line_.wake();
}

void Reply::write_data(std::string_view line) {
  open_stream();
  write(fmt::format("data: {}\n\n", line));
}

void Reply::end_stream() {
  if (is_over_) return;
  if (line_.takes_chunks) waiting_ += "0\r\n\r\n";
  finish();
}

std::string_view Reply::next_bytes() {
  if (leaving_.empty()) leaving_.swap(waiting_);
  return std::string_view{leaving_}.substr(left_);
}

void Reply::note_sent(std::size_t bytes) {
  left_ += bytes;
  if (left_ < leaving_.size()) return;
  std::string{}.swap(leaving_);
  left_ = 0;
}

std::stop_token Reply::watch_for_disconnect() {
  std::stop_source source;
  auto token = source.get_token();
  on_disconnect([source = std::move(source)]() mutable { source.request_stop(); });
  return token;
}

void Reply::note_disconnect() {
  line_.is_persistent = false;
  if (const auto handler = std::exchange(on_disconnect_, nullptr)) handler();
}

void Reply::drop() {
  is_over_ = true;
  note_disconnect();
}

void Reply::abandon() {
  std::string{}.swap(waiting_);
  is_over_ = true;
  line_.is_persistent = false;
}

void Reply::add_head(unsigned status, const Headers& headers, std::string_view framing) {
  namespace beast = boost::beast::http;
  auto head = std::back_inserter(waiting_);
  fmt::format_to(head, "HTTP/1.1 {} {}\r\n", status,
                 std::string_view{beast::obsolete_reason(beast::int_to_status(status))});
  for (const auto& [name, value] : headers) fmt::format_to(head, "{}: {}\r\n", name, value);
  if (!headers.contains("Cache-Control")) waiting_ += "Cache-Control: no-store\r\n";
  fmt::format_to(head, "X-Content-Type-Options: nosniff\r\nConnection: {}\r\n{}\r\n",
                 line_.is_persistent ? "keep-alive" : "close", framing);
}

void Reply::finish() {
  is_over_ = true;
  on_disconnect_ = nullptr;
  line_.wake();
}

}  // namespace meshledger::http
