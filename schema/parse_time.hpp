#pragma once

#include <string_view>

#include "platform/formats/time.hpp"
#include "schema/refusal.hpp"

namespace meshledger {

/// Reads epoch milliseconds, `YYYY-MM-DD` as midnight UTC, or `YYYY-MM-DDTHH:mm:ss[.fraction]`
/// with `Z` or `±HH:mm`. A time without a zone is refused, since it could mean any. A span such
/// as `90s`, `15m`, `2h`, `7d` or `1w` is that long before `now`.
Outcome<Time> parse_time(std::string_view text, Time now = system_time());

}  // namespace meshledger
