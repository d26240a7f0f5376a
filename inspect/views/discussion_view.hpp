#pragma once

#include "eventlog/log.hpp"
#include "mesh/discussions/discussion.hpp"
#include "platform/formats/json/json_fwd.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::inspect {

/// MeshFleet's view of a discussion. Its messages are read from the log.
JsonObject view_of(sqlite::Database& database, const eventlog::Log& log,
                   const mesh::Discussion& discussion, Time now, bool with_receipts);

/// The same for a discussion that was imported, and so is only messages and receipts. Nothing if
/// there is none with this id.
std::optional<JsonObject> view_of_imported(sqlite::Database& database, const eventlog::Log& log,
                                           const DiscussionId& id, Time now, bool with_receipts);

}  // namespace meshledger::inspect
