#pragma once

#include "platform/formats/json/json_fwd.hpp"
#include "platform/os/file.hpp"

namespace meshledger::inspect {

/// MeshFleet's SQLite ledger at one moment, with what is in its `-wal`, in the shape of its export.
/// No file is changed or made beside it. Throws std::invalid_argument if it is no such ledger.
Json read_meshfleet_database(const Path& file);

}  // namespace meshledger::inspect
