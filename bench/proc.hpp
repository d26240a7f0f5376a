#pragma once

#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace meshledger {

/// The number that follows `label` in a file about a process.
inline std::int64_t figure_of(std::int64_t pid, std::string_view file, std::string_view label) {
  std::ifstream words{fmt::format("/proc/{}/{}", pid, file)};
  for (std::string word; !label.empty() && words >> word && word != label;) {
  }
  std::int64_t figure = 0;
  if (!(words >> figure)) throw std::runtime_error{fmt::format("/proc has no {} {}", file, label)};
  return figure;
}

}  // namespace meshledger
