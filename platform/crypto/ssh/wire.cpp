#include "platform/crypto/ssh/wire.hpp"

#include <array>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include "platform/formats/bytes.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/limits.hpp"

namespace meshledger::ssh {
namespace {

std::string boundary(std::string_view side, std::string_view label) {
  return fmt::format("-----{} {}-----", side, label);
}

}  // namespace

void WireReader::expect(bool holds) { is_sound_ = is_sound_ && holds; }

std::string_view WireReader::bytes(std::size_t count) {
  expect(count <= rest_.size());
  if (!is_sound_) return {};
  const auto taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::uint8_t WireReader::byte() {
  const auto taken = as_octets(bytes(1));
  return is_sound_ ? taken.front() : 0;
}

std::uint32_t WireReader::uint32() {
  const auto taken = as_octets(bytes(sizeof(std::uint32_t)));
  return is_sound_ ? boost::endian::load_big_u32(taken.data()) : 0;
}

std::string_view WireReader::string() { return bytes(uint32()); }

std::string_view WireReader::positive_number() {
  constexpr std::uint8_t sign_bit = 0x80;
  auto digits = string();
  const bool is_padded = digits.starts_with('\0');
  if (is_padded) digits.remove_prefix(1);
  expect(!digits.empty() && is_padded == (as_octets(digits).front() >= sign_bit) &&
         !digits.starts_with('\0'));
  return is_sound_ ? digits : std::string_view{};
}

std::string wire_strings(std::initializer_list<std::string_view> parts) {
  std::string bytes;
  for (const auto part : parts) {
    std::array<std::uint8_t, sizeof(std::uint32_t)> length{};
    boost::endian::store_big_u32(length.data(), static_cast<std::uint32_t>(part.size()));
    bytes.append(as_chars(length)).append(part);
  }
  return bytes;
}

std::string armoured(std::string_view label, std::string_view bytes) {
  constexpr std::size_t line_length = 70;  // As ssh-keygen writes it.
  const auto body = to_base64(bytes);
  auto text = boundary("BEGIN", label) + '\n';
  for (std::size_t start = 0; start < body.size(); start += line_length)
    text += body.substr(start, line_length) + '\n';
  return text + boundary("END", label) + '\n';
}

std::optional<std::string> unarmoured(std::string_view label, std::string_view text) {
  if (text.size() > limits::ssh_text_bytes) return std::nullopt;
  const auto header = boundary("BEGIN", label);
  const auto footer = boundary("END", label);
  auto body = trimmed(without_byte_order_mark(text));
  if (!body.starts_with(header)) return std::nullopt;
  body.erase(0, header.size());
  if (!body.ends_with(footer)) return std::nullopt;
  body.resize(body.size() - footer.size());
  std::erase_if(body, [](char each) { return each == ' ' || (each >= '\t' && each <= '\r'); });
  return from_base64(body);
}

}  // namespace meshledger::ssh
