#pragma once

#include <optional>

#include "workers/dispatch/attempt_folder.hpp"

/// A worker in a call that waits for mail or for other agents prints nothing, and is not stuck. Its
/// server says so by the time of a file, which it keeps a little ahead of the clock while the call
/// lasts. So the mark of a server that is killed runs out by itself.
namespace meshledger::workers {

/// A mark that cannot be written is done without.
void mark_wait(const AttemptFolder& folder, Time until);

/// In the future while the worker waits. Nothing if it never has.
std::optional<Time> end_of_last_wait(const AttemptFolder& folder);

}  // namespace meshledger::workers
