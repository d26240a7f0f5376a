#pragma once

#include <cstdint>

namespace meshledger {

/// parts.fbs documents it.
struct Allowance {
  std::uint32_t overall = 0;
  std::uint32_t per_runtime = 0;
  bool operator==(const Allowance&) const = default;
};

}  // namespace meshledger
