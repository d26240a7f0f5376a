#pragma once

#include <optional>
#include <string_view>

#include "platform/formats/time.hpp"

namespace meshledger::workers {

/// When a usage limit ends, if a host's words say so: "try again at 3:45 PM" or "at Jan 2nd, 2027
/// 3:45 PM" in local time, "try again in 2 hours 5 minutes", or "limit reached|1798761600".
std::optional<Time> reset_time_in(std::string_view message, Time now);

/// For a number that a host gives. Nothing unless it is positive, and within reason.
std::optional<Duration> span_of_seconds(double seconds);

}  // namespace meshledger::workers
