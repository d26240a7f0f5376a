#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "platform/http/message.hpp"

namespace meshledger::http {

/// The way back to one request: a response, or else a stream of server-sent events. It never
/// blocks, and it may be kept for any time. Once it is over it ignores what it is given.
class Reply {
 public:
  /// What the request said of its connection, and how that is told of new bytes.
  struct Line {
    bool is_persistent = false;
    bool takes_chunks = true;
    bool wants_head_only = false;
    std::function<void()> wake;
  };

  explicit Reply(Line line) : line_{std::move(line)} {}

  void send(const Response& response);

  /// `heartbeat` gives what is written after each long silence.
  void open_stream(std::function<std::string()> heartbeat = [] { return ":hb\n\n"; });
  void write(std::string_view events);
  /// Writes one event whose data is this one line, on a stream that it opens if need be.
  void write_data(std::string_view line);
  void end_stream();

  bool is_streaming() const { return heartbeat_ != nullptr; }
  bool is_over() const { return is_over_; }
  /// What the client's socket has yet to take.
  std::size_t unsent() const { return leaving_.size() - left_ + waiting_.size(); }

  /// It is called if the client goes before the reply is over.
  void on_disconnect(std::function<void()> handler) { on_disconnect_ = std::move(handler); }
  /// Tells of the same by a token, which takes the place of any handler.
  std::stop_token watch_for_disconnect();

  // For its connection.

  /// They stay where they are until `note_sent`.
  std::string_view next_bytes();
  void note_sent(std::size_t bytes);
  void beat() { write(heartbeat_()); }
  /// The client will send no more. It may still be listening.
  void note_disconnect();
  void drop();
  /// Forgets what has not begun to leave, and takes no more. The connection is then to be closed.
  void abandon();
  /// The memory that its bytes take.
  std::size_t held() const { return leaving_.size() + waiting_.size(); }
  bool is_persistent() const { return line_.is_persistent; }

 private:
  void add_head(unsigned status, const Headers& headers, std::string_view framing);
  void finish();

  Line line_;
  std::function<std::string()> heartbeat_;
  std::function<void()> on_disconnect_;
  std::string leaving_;
  std::size_t left_ = 0;
  std::string waiting_;
  bool is_over_ = false;
};

using ReplyPtr = std::shared_ptr<Reply>;

}  // namespace meshledger::http
