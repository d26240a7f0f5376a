#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include "platform/formats/time.hpp"

namespace meshledger {

using Milliseconds = std::chrono::duration<double, std::milli>;

inline double milliseconds_for(const std::function<void()>& work) {
  const auto start = Instant::clock::now();
  work();
  return Milliseconds{Instant::clock::now() - start}.count();
}

inline double percentile_of(std::vector<double> times, std::size_t percent) {
  std::ranges::sort(times);
  return times.at(times.size() * percent / 100);
}

inline double median_of(std::vector<double> times) { return percentile_of(std::move(times), 50); }

}  // namespace meshledger
