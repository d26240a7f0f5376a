#pragma once

#include <span>

#include "eventlog/batch.hpp"
#include "mesh/core/present.hpp"

/// Nothing runs the scheduler but the log itself: whoever appends an event also appends, in the
/// same commit, every step that it makes due. So no crash can come between an outcome and what it
/// frees.
namespace meshledger::mesh {

/// Takes all the steps that follow from `causes`, each as a command of the system's.
void append_scheduler_steps(eventlog::Batch& batch, std::span<const Event> causes);

/// Whether a step may begin with this event.
bool is_step(const Event& event);

/// Whether a run's deadline, a holder's time or a provider's hold has passed, and no event says so
/// yet.
bool is_behind_clock(const Present& present, Time now);
void catch_up_with_clock(eventlog::Batch& batch);

}  // namespace meshledger::mesh
