#include "mcp/protocol/lines.hpp"

#include <climits>
#include <system_error>

#include <poll.h>

namespace meshledger::mcp {

void LineReader::fill() {
  std::string bytes;
  has_ended_ = input_.read_into(bytes) == 0;
  lines_.add(bytes);
  if (has_ended_) lines_.finish();
}

void LineWriter::add(std::string_view line) {
  if (!is_closed_) buffer_.append(line).push_back('\n');
}

void LineWriter::flush() {
  // O_NONBLOCK would change the descriptor for all who share it. But one that polls as writable
  // takes PIPE_BUF bytes without waiting.
  pollfd room{.fd = output_.number(), .events = POLLOUT, .revents = 0};
  try {
    while (unsent() > 0 && poll(&room, 1, 0) > 0) {
      const auto piece = std::string_view{buffer_}.substr(sent_, PIPE_BUF);
      output_.write(piece);
      sent_ += piece.size();
    }
  } catch (const std::system_error&) {
    is_closed_ = true;
    sent_ = buffer_.size();
  }
  if (sent_ >= unsent()) discard(buffer_, std::exchange(sent_, 0));
}

void LineWriter::drain() {
  pollfd room{.fd = output_.number(), .events = POLLOUT, .revents = 0};
  for (flush(); unsent() > 0; flush()) poll(&room, 1, -1);
}

}  // namespace meshledger::mcp
