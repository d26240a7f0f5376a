#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace meshledger {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;
/// For timing a wait, which setting the clock must not shorten or prolong.
using Instant = std::chrono::steady_clock::time_point;

/// The last time that a JSON number holds exactly.
inline constexpr std::int64_t latest_milliseconds = (std::int64_t{1} << 53) - 1;

/// Stored times and durations keep within that, so no sum or difference of them overflows.
constexpr bool is_storable(Duration span) {
  return span.count() >= -latest_milliseconds && span.count() <= latest_milliseconds;
}

constexpr Time from_milliseconds(std::int64_t count) {
  return Time{std::chrono::milliseconds{count}};
}

constexpr std::int64_t to_milliseconds(Time time) { return time.time_since_epoch().count(); }

constexpr std::int64_t to_seconds(Time time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

/// A time as a caller may write it: any number of milliseconds.
using FractionalTime = std::chrono::sys_time<std::chrono::duration<double, std::milli>>;

/// Times too far off to store become the farthest that can be.
constexpr FractionalTime to_fractional_time(double milliseconds) {
  constexpr auto farthest = static_cast<double>(latest_milliseconds);
  return FractionalTime{FractionalTime::duration{std::clamp(milliseconds, -farthest, farthest)}};
}

inline Time system_time() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

}  // namespace meshledger
