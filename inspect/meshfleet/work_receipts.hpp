#pragma once

#include "inspect/meshfleet/record_reader.hpp"
#include "schema/events.hpp"

namespace meshledger::inspect {

struct StoredWorkReceipt {
  WorkReceiptRecorded receipt;
  Time recorded_at;
};

/// Takes it out of a row of MeshFleet's table. Throws std::invalid_argument if the row is none, or
/// is not the one that belongs under `key`.
StoredWorkReceipt take_work_receipt(std::string_view key, RecordReader& row);

}  // namespace meshledger::inspect
