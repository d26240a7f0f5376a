#pragma once

#include <compare>
#include <cstdint>

namespace meshledger {

/// An event's place in the log, which is also its leaf index. The position after the last event
/// is the log's end, and so its size.
struct Position {
  std::uint64_t index = 0;

  Position next() const { return {index + 1}; }
  auto operator<=>(const Position&) const = default;
};

}  // namespace meshledger
