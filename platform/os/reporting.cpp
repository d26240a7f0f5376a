#include "platform/os/reporting.hpp"

#include <chrono>
#include <memory>
#include <optional>

#include "platform/limits.hpp"

namespace meshledger {

Progress throttled(Progress progress) {
  struct Told {
    std::optional<std::uint64_t> done;
    std::chrono::steady_clock::time_point at;
  };
  return [progress = std::move(progress), told = std::make_shared<Told>()](std::uint64_t done,
                                                                           std::uint64_t total) {
    const auto now = std::chrono::steady_clock::now();
    const bool is_early = told->done && done < total && now - told->at < limits::progress_interval;
    if (is_early || done <= told->done) return;
    *told = {.done = done, .at = now};
    progress(done, total);
  };
}

}  // namespace meshledger
