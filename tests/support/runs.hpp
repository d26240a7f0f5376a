#pragma once

#include "mesh/runs/creation.hpp"

namespace meshledger::testing {

/// A run of the operator's that has no tasks yet. `name` is its id, and its graph's.
mesh::OpenRun run_named(const std::string& name, bool has_goal = true);

/// A task of the operator's for a worker that no test starts. `name` is its id.
TaskAdded task_named(const std::string& name, const GraphOpened& graph, std::uint32_t ordinal,
                     bool is_of_goal = true);

}  // namespace meshledger::testing
