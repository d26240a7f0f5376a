#pragma once

#include <optional>
#include <string>

#include "workers/dispatch/attempt_folder.hpp"

/// A worker that keeps repeating a failing call may recover at any moment, so that is no event. Its
/// supervisor keeps the call in a file for as long as it lasts.
namespace meshledger::workers {

struct StuckMark {
  std::string call;
  Time since;
};

/// Without a call, the mark is removed. A mark that cannot be written is done without.
void mark_stuck(const AttemptFolder& folder, const std::optional<std::string>& call);

std::optional<StuckMark> stuck_mark_of(const AttemptFolder& folder);

}  // namespace meshledger::workers
