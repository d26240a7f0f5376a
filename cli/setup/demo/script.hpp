#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "cli/settings.hpp"

/// The demo's project, and the part that its worker plays. No model is involved; all else is the
/// real thing.
namespace meshledger::cli::demo {

inline constexpr std::string_view request = "Retry uploads three times";

/// Each step takes a few seconds at most, so after this long something has gone wrong.
inline constexpr std::chrono::seconds timeout{45};

/// Writes the project's code, its test and its file. `approvers` begins its policy.
void write_project(const Path& top, std::string_view approvers);

/// Carries out the request in the current folder, and returns its answer. The first time
/// it breaks the test and says that all is well. Once it is shown the failure, it mends that.
std::string play_author(std::string_view prompt, const Settings& settings);

}  // namespace meshledger::cli::demo
