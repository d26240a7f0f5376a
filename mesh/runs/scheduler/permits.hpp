#pragma once

#include <optional>

#include "mesh/runs/task.hpp"

/// A run's permits are numbered, and its queues are read from their last grant on, so that neither
/// costs more in a larger run.
namespace meshledger::mesh {

bool is_taken(const History& history, const RunId& run, std::uint32_t permit);
/// The lowest that no task holds.
std::optional<std::uint32_t> free_permit(const History& history, const RunId& run);

/// The task that has waited longest for a permit. Parents that are to resume go before the others.
std::optional<TaskId> next_in_line(const History& history, const RunId& run);

}  // namespace meshledger::mesh
