#pragma once

#include <optional>
#include <span>

#include "mesh/core/identity.hpp"

namespace meshledger::mesh {

/// As `rehear`, for the commands of task graphs. Nothing if `events` begin with another's.
std::optional<Decision> rehear_run(const Situation& situation, std::span<const Event> events);

}  // namespace meshledger::mesh
