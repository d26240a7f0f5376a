#include "platform/formats/bytes.hpp"

#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include <boost/algorithm/hex.hpp>
#include <boost/endian/conversion.hpp>
#include <openssl/evp.h>
#include <sys/random.h>
#include <unistd.h>

namespace meshledger {

std::string_view as_chars(std::span<const std::uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::span<const std::uint8_t> as_octets(std::string_view bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

std::string to_hex(std::string_view bytes) {
  std::string digits(2 * bytes.size(), '\0');
  boost::algorithm::hex_lower(bytes, digits.begin());
  return digits;
}

std::optional<std::string> from_hex(std::string_view digits) {
  try {
    return boost::algorithm::unhex(std::string{digits});
  } catch (const boost::algorithm::hex_decode_error&) {
    return std::nullopt;
  }
}

std::string to_base64(std::string_view bytes) {
  std::vector<std::uint8_t> text(((bytes.size() + 2) / 3 * 4) + 1);
  const int size =
      EVP_EncodeBlock(text.data(), as_octets(bytes).data(), static_cast<int>(bytes.size()));
  return std::string{as_chars(std::span{text}.first(static_cast<std::size_t>(size)))};
}

std::optional<std::string> from_base64(std::string_view text) {
  std::vector<std::uint8_t> octets(text.size());
  const int padded =
      EVP_DecodeBlock(octets.data(), as_octets(text).data(), static_cast<int>(text.size()));
  const auto size = padded - std::ranges::count(text, '=');
  if (size < 0) return std::nullopt;
  std::string bytes{as_chars(std::span{octets}.first(static_cast<std::size_t>(size)))};
  return to_base64(bytes) == text ? std::optional{std::move(bytes)} : std::nullopt;
}

std::string to_big_endian(std::uint64_t number) {
  std::array<std::uint8_t, sizeof number> bytes{};
  boost::endian::store_big_u64(bytes.data(), number);
  return std::string{as_chars(bytes)};
}

std::optional<std::uint64_t> from_big_endian(std::string_view bytes) {
  if (bytes.size() != sizeof(std::uint64_t)) return std::nullopt;
  return boost::endian::load_big_u64(as_octets(bytes).data());
}

void fill_random(std::span<std::uint8_t> bytes) {
  // A system call costs as much as storing an event. No child draws from its copy of the pool,
  // since each fork is followed by an exec.
  thread_local std::array<std::uint8_t, 4096> pool;
  thread_local std::span<std::uint8_t> unused;
  for (auto& byte : bytes) {
    if (unused.empty()) {
      const auto count = TEMP_FAILURE_RETRY(getrandom(pool.data(), pool.size(), 0));
      if (count <= 0)
        throw std::system_error{errno, std::generic_category(), "cannot get random bytes"};
      unused = std::span{pool}.first(static_cast<std::size_t>(count));
    }
    byte = std::exchange(unused.front(), 0);
    unused = unused.subspan(1);
  }
}

}  // namespace meshledger
