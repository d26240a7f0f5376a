#pragma once

#include "mesh/runs/graph.hpp"
#include "platform/formats/json/json_fwd.hpp"

namespace meshledger::inspect {

/// `{run, tasks, events}`, as the rows of Zhin's three tables. The run must be there.
JsonObject zhin_records_of(const mesh::History& history, const RunId& id);

}  // namespace meshledger::inspect
