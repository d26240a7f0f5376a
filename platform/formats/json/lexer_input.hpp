#pragma once

#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>

namespace meshledger {

/// A JSON text as the parser reads it. The library's lexer copies each byte twice, one at a time,
/// which is most of the time that parsing takes. So a well-formed ASCII string is given to it as
/// `""`, and the handler of the string's event takes the content from here.
class JsonInput {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    Iterator(JsonInput& input, const char* place) : input_{&input}, place_{place} {}

    char operator*() const { return *place_; }
    Iterator& operator++() {
      place_ = *place_ == '"' ? input_->after_quote(place_) : place_ + 1;
      input_->read_up_to_ = place_;
      return *this;
    }
    bool operator==(const Iterator& other) const { return place_ == other.place_; }

   private:
    JsonInput* input_;
    const char* place_;
  };

  explicit JsonInput(std::string_view text) : text_{text}, read_up_to_{text.begin()} {}

  Iterator begin() { return {*this, text_.begin()}; }
  Iterator end() { return {*this, text_.end()}; }

  /// The content of the string that was read last, given what the lexer made of it.
  std::string_view content_of(std::string_view lexed) const {
    return lexed.empty() ? std::string_view{skipped_} : lexed;
  }
  std::size_t bytes_read() const { return static_cast<std::size_t>(read_up_to_ - text_.begin()); }
  /// How many of those the lexer has not seen.
  std::size_t bytes_skipped() const { return bytes_skipped_; }

 private:
  const char* after_quote(const char* quote);

  std::string_view text_;
  const char* read_up_to_;
  /// The place of the first byte after the string that was met last.
  std::size_t string_end_ = 0;
  std::string skipped_;
  std::size_t bytes_skipped_ = 0;
};

}  // namespace meshledger
