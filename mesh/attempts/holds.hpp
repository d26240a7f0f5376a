#pragma once

#include <optional>
#include <string_view>

#include "mesh/runs/task.hpp"

/// After a provider's usage limit, no task starts on that runtime and host for a time. Cancelling
/// work that waits ends the hold: that is how someone who has changed their plan or their account
/// gets on, and if the limit still stands the next worker only meets it again.
namespace meshledger::mesh {

/// Each gives the time at which the hold ends, or nothing if there is none at `now`.
std::optional<Time> hold_on(const History& history, std::string_view host, std::string_view runtime,
                            Time now);
/// A discussion's turn is never held, since its asker is waiting and its deadline is near.
std::optional<Time> hold_on(const History& history, const AttemptQueued& attempt, Time now);
std::optional<Time> hold_on(const History& history, const Task& task, Time now);

/// For a task in the phase `waiting_provider`, the time that it waits for.
std::optional<Time> end_of_wait(const History& history, const Task& task);

}  // namespace meshledger::mesh
