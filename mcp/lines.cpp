#include "mcp/lines.hpp"

#include <climits>
#include <system_error>

#include <poll.h>

#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

/// Forgets the first `count` bytes, and returns the memory that a rare large message took.
void discard(std::string& buffer, std::size_t count) {
  buffer.erase(0, count);
  if (buffer.empty() && buffer.capacity() > limits::mebibyte) buffer.shrink_to_fit();
}

}  // namespace

void LineReader::fill() {
  is_skipping_ = is_skipping_ || buffer_.size() - start_ > limits::line_bytes;
  discard(buffer_, is_skipping_ ? buffer_.size() : start_);
  start_ = 0;
  searched_ = buffer_.size();
  has_ended_ = input_.read_into(buffer_) == 0;
  if (has_ended_) buffer_ += '\n';
}

std::optional<LineReader::Line> LineReader::next() {
  const auto end = buffer_.find('\n', searched_);
  if (end == std::string::npos) {
    searched_ = buffer_.size();
    return std::nullopt;
  }
  const auto text = std::string_view{buffer_}.substr(start_, end - start_);
  start_ = searched_ = end + 1;
  if (std::exchange(is_skipping_, false) || text.size() > limits::line_bytes) {
    return Line{.text = {}, .is_oversized = true};
  }
  return Line{.text = text};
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

}  // namespace meshledger::mcp
