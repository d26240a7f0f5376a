#pragma once

#include <cstdint>
#include <functional>

namespace meshledger {

/// Told now and then how far a pass over the log has come. It may throw to abandon the pass.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

inline void unwatched(std::uint64_t /*done*/, std::uint64_t /*total*/) {}

}  // namespace meshledger
