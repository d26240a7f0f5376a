#include "platform/os/lines.hpp"

#include <utility>

#include "platform/limits.hpp"

namespace meshledger {

void LineSplitter::add(std::string_view bytes) {
  is_skipping_ = is_skipping_ || buffer_.size() - start_ > longest_;
  discard(buffer_, is_skipping_ ? buffer_.size() : start_);
  start_ = 0;
  searched_ = buffer_.size();
  buffer_ += bytes;
}

void LineSplitter::finish() {
  if (has_remainder()) add("\n");
}

std::optional<LineSplitter::Line> LineSplitter::next() {
  const auto end = buffer_.find('\n', searched_);
  if (end == std::string::npos) {
    searched_ = buffer_.size();
    return std::nullopt;
  }
  const auto text = std::string_view{buffer_}.substr(start_, end - start_);
  start_ = searched_ = end + 1;
  if (std::exchange(is_skipping_, false) || text.size() > longest_)
    return Line{.text = {}, .is_oversized = true};
  return Line{.text = text};
}

void discard(std::string& buffer, std::size_t count) {
  buffer.erase(0, count);
  if (buffer.empty() && buffer.capacity() > limits::mebibyte) buffer.shrink_to_fit();
}

}  // namespace meshledger
