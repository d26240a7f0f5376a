#pragma once

#include <optional>
#include <span>

#include "mesh/core/identity.hpp"

namespace meshledger::mesh {

/// As `redecide`, for the commands of task graphs. Nothing if `events` begin with another's.
std::optional<Decision> redecide_run(const RuleContext& context, std::span<const Event> events);

}  // namespace meshledger::mesh
