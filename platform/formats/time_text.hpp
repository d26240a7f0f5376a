#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "mesh/core/decision.hpp"

namespace meshledger {

/// `YYYY-MM-DD HH:MM:SS` in UTC.
std::string format_time(Time time);

/// `YYYY-MM-DDTHH:MM:SS.mmmZ`
std::string format_rfc3339(Time time);

/// Whole milliseconds, or seconds, minutes or hours to one decimal.
std::string format_duration(std::chrono::milliseconds duration);

/// Reads epoch milliseconds, `YYYY-MM-DD` as midnight UTC, or `YYYY-MM-DDTHH:mm:ss[.fraction]`
/// with `Z` or `±HH:mm`. A time without a zone is refused, since it could mean any. A span such
/// as `90s`, `15m`, `2h`, `7d` or `1w` is that long before `now`.
Outcome<Time> parse_time(std::string_view text, Time now = system_time());

}  // namespace meshledger
