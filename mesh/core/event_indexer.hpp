#pragma once

#include "mesh/core/keys.hpp"
#include "schema/event_kinds.hpp"

namespace meshledger::mesh {

using eventlog::IndexChanges;

/// Gives the index keys that an event adds and drops. Each feature defines the operators for its
/// kinds beside its rules.
struct EventIndexer {
  const Actor& actor;

  MESHLEDGER_OPERATOR_FOR_EACH_KIND(IndexChanges);
};

}  // namespace meshledger::mesh
