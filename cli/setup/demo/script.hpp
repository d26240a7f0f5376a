#pragma once

#include <array>
#include <chrono>
#include <string>
#include <string_view>

#include "cli/settings.hpp"

/// The parts that the demo's workers play. No model is involved; all else is the real thing.
namespace meshledger::cli::demo {

inline constexpr std::array<std::string_view, 4> roles{"planner", "builder", "tester", "reviewer"};

/// The demo takes a fraction of a second, so after this long something has gone wrong.
inline constexpr std::chrono::seconds timeout{30};

/// Plays one role over MCP, and returns what it has to report.
std::string play(const std::string& role, const Settings& settings);

}  // namespace meshledger::cli::demo
