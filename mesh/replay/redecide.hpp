#pragma once

#include <map>
#include <span>

#include "mesh/claims/rules.hpp"

namespace meshledger::mesh {

/// Recovers the command that begins with the first of `events`, and decides it again. The index
/// knows only the claims of the present, so the caller keeps those of that moment.
Decision redecide(const RuleContext& context, std::span<const Event> events,
                  std::map<Repository, Claims>& claims);

}  // namespace meshledger::mesh
