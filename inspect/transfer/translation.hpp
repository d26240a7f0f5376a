#pragma once

#include <map>
#include <optional>

#include "inspect/meshfleet/document.hpp"
#include "schema/events.hpp"

namespace meshledger::inspect {

struct ImportedEvent {
  Body body;
  /// Absent if the record does not say.
  std::optional<Time> time;
};

/// By when each could have been appended. Each collection keeps its order, and nothing comes before
/// what it refers to.
using Translation = std::multimap<Time, ImportedEvent>;

/// The events that give the records of a ledger that has passed MeshFleet's checks. Throws
/// std::invalid_argument, naming the record, if one lacks what its event needs.
Translation translate(const Document& document);

}  // namespace meshledger::inspect
