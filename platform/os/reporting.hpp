#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace meshledger {

/// Told of a trouble that does not stop the work.
using Warn = std::function<void(const std::string&)>;

/// Told now and then how far a pass over the log has come. It may throw to abandon the pass.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

inline void ignore_progress(std::uint64_t /*done*/, std::uint64_t /*total*/) {}

/// Passes on the first report, the last, and a few a second between, each further than the one
/// before.
Progress throttled(Progress progress);

}  // namespace meshledger
