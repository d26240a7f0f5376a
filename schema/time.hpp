#pragma once

#include <chrono>
#include <cstdint>

namespace meshledger {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

/// The last time that a JSON number holds exactly.
inline constexpr std::int64_t latest_milliseconds = (std::int64_t{1} << 53) - 1;

constexpr Time from_milliseconds(std::int64_t count) {
  return Time{std::chrono::milliseconds{count}};
}

constexpr std::int64_t to_milliseconds(Time time) { return time.time_since_epoch().count(); }

inline Time system_time() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

}  // namespace meshledger
