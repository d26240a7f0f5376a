#include "schema/ids.hpp"

#include <algorithm>
#include <cstdint>

#include "platform/formats/bytes.hpp"
#include "platform/formats/time.hpp"

namespace meshledger {

std::string fresh_uuid() {
  // RFC 9562, section 6.2, method 1: 48 bits of milliseconds, then 12 that count within them.
  thread_local std::uint64_t tick = 0;
  tick = std::max(tick + 1, static_cast<std::uint64_t>(to_milliseconds(system_time())) << 12U);

  const auto random = from_big_endian(Bytes<8, void>::random().view()).value_or(0);
  return fmt::format("{:08x}-{:04x}-7{:03x}-{:04x}-{:012x}", tick >> 28U, (tick >> 12U) & 0xffffU,
                     tick & 0xfffU, 0x8000U | (random >> 50U), random & 0xffff'ffff'ffffU);
}

bool is_short_id(std::string_view word) {
  return word.size() == short_id_length &&
         word.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::optional<std::string_view> short_id_of(std::string_view id) {
  if (id.size() <= short_id_length) return std::nullopt;
  const auto end = id.substr(id.size() - short_id_length);
  return is_short_id(end) ? std::optional{end} : std::nullopt;
}

std::string short_form(std::string_view id) { return std::string{short_id_of(id).value_or(id)}; }

}  // namespace meshledger
