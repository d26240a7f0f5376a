#pragma once

#include <optional>

#include "mesh/core/decision.hpp"
#include "mesh/core/history.hpp"

namespace meshledger::mesh {

/// What holds of every move, whoever makes it: no task goes on before its dependencies have ended
/// (`task_gated`), a worker runs under a permit of its own (`no_permit`), and a result stands
/// (`task_ended`). The scheduler asks this before it writes, and the verifier after it reads.
std::optional<Refusal> check_invariants(const History& before, const TaskMoved& move);

}  // namespace meshledger::mesh
