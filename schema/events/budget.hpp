#pragma once

#include <cstdint>
#include <optional>

namespace meshledger {

/// parts.fbs documents it.
struct Budget {
  std::optional<std::uint64_t> cost{};
  std::optional<std::uint64_t> tokens{};

  bool has_limit() const { return cost || tokens; }
  bool operator==(const Budget&) const = default;
};

}  // namespace meshledger
