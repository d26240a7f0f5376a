#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "eventlog/snapshot.hpp"

namespace meshledger::projections {

/// As in the table `totals`, which is kept so that nobody has to count rows. A missing name is 0.
using Totals = std::map<std::string, std::int64_t, std::less<>>;

/// Adds what an event of `log` adds.
void count_in(Totals& totals, const eventlog::Snapshot& log, const Event& event);

}  // namespace meshledger::projections
