#pragma once

#include <span>
#include <vector>

#include "schema/events/runs.hpp"

namespace meshledger::mesh {

/// Tasks that each depend on the next, and the last on the first. Empty if there are none such.
/// Dependencies outside `tasks` are passed over.
std::vector<const TaskAdded*> cycle_in(std::span<const TaskAdded> tasks);

}  // namespace meshledger::mesh
