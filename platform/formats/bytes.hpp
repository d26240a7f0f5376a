#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace meshledger {

/// Byte strings travel as `std::string_view`; these cross to the libraries that want `uint8_t`.
std::string_view as_chars(std::span<const std::uint8_t> bytes);
std::span<const std::uint8_t> as_octets(std::string_view bytes);

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view digits);

/// Standard, and padded. Any other spelling of the same bytes is refused.
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

/// Nothing unless `digits` are all of one number that a T holds.
template <std::integral T>
std::optional<T> from_decimal(std::string_view digits) {
  T number{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc{} && end == digits.end() ? std::optional{number} : std::nullopt;
}

/// Eight bytes that sort as the number does.
std::string to_big_endian(std::uint64_t number);
std::optional<std::uint64_t> from_big_endian(std::string_view bytes);

/// Fills `bytes` from the kernel's secure generator.
void fill_random(std::span<std::uint8_t> bytes);

/// A fixed number of bytes. `Tag` keeps a salt from being passed as a digest.
template <std::size_t Size, class Tag>
struct Bytes {
  static constexpr std::size_t size = Size;

  std::array<std::uint8_t, Size> octets{};

  /// Nothing if `bytes` has another length.
  static std::optional<Bytes> from(std::string_view bytes) {
    if (bytes.size() != Size) return std::nullopt;
    Bytes result;
    std::ranges::copy(as_octets(bytes), result.octets.begin());
    return result;
  }

  static std::optional<Bytes> of_hex(std::string_view digits) {
    return from(from_hex(digits).value_or(""));
  }

  static Bytes random() {
    Bytes result;
    fill_random(result.octets);
    return result;
  }

  std::string_view view() const { return as_chars(octets); }
  std::string hex() const { return to_hex(view()); }
  bool operator==(const Bytes&) const = default;
};

}  // namespace meshledger
