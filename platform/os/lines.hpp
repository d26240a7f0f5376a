#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace meshledger {

/// Splits a stream into lines, in time linear in its length, and never keeps an oversized one.
class LineSplitter {
 public:
  struct Line {
    /// Until the next `add`. Empty if the line is oversized.
    std::string_view text;
    bool is_oversized = false;
  };

  explicit LineSplitter(std::size_t longest) : longest_{longest} {}

  /// Call it when `next` has no line.
  void add(std::string_view bytes);
  /// Ends the last line, which needs no newline.
  void finish();
  std::optional<Line> next();
  /// Whether any bytes were added that `next` has not given out.
  bool has_remainder() const { return is_skipping_ || start_ < buffer_.size(); }

 private:
  std::size_t longest_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t searched_ = 0;
  bool is_skipping_ = false;
};

/// Forgets the first `count` bytes, and returns the memory that a rare large message took.
void discard(std::string& buffer, std::size_t count);

}  // namespace meshledger
