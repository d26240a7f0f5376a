#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

/// The encodings that SSH's keys and signatures share. RFC 4251, section 5, has the binary ones.
namespace meshledger::ssh {

/// Takes values from the front of some bytes. Once one is malformed or missing, it and all later
/// ones are empty, so a caller reads them all and then asks `is_sound` or `is_finished`.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_{bytes} {}

  std::string_view bytes(std::size_t count);
  std::uint8_t byte();
  std::uint32_t uint32();
  std::string_view string();
  /// The big-endian digits of an mpint, which must be above zero and in its shortest form.
  std::string_view positive_number();

  /// Marks the input as malformed unless the condition holds.
  void expect(bool holds);

  bool is_sound() const { return is_sound_; }
  bool is_finished() const { return is_sound_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool is_sound_ = true;
};

/// Each part behind its length.
std::string wire_strings(std::initializer_list<std::string_view> parts);

/// Base64 between the lines `-----BEGIN label-----` and `-----END label-----`.
std::string armoured(std::string_view label, std::string_view bytes);
/// Nothing unless the text is one such block. It may have a byte order mark, and any white space.
std::optional<std::string> unarmoured(std::string_view label, std::string_view text);

}  // namespace meshledger::ssh
