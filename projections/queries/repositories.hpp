#pragma once

#include "mesh/core/scope.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::projections {

/// Whether a fleet, a council, a test run or a landing belongs to a repository that `scope`, which
/// is not whole, lacks.
bool has_work_outside(sqlite::Database& database, const mesh::Scope& scope);

}  // namespace meshledger::projections
