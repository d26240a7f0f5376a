#pragma once

#include "eventlog/snapshot.hpp"
#include "inspect/verify/checks.hpp"
#include "platform/formats/json/writer.hpp"

/// A whole log as JSON Lines: each event's exact bytes, beside its readable form.
namespace meshledger::inspect {

void write_event_lines(const eventlog::Snapshot& log, const Sink& sink, const Progress& progress);

/// An export that contradicts itself, and so gives no log to verify.
struct AlteredExport : std::runtime_error {
  AlteredExport(Check failed, Position where, const std::string& detail)
      : std::runtime_error{detail}, check{failed}, position{where} {}

  Check check;
  Position position;
};

/// Makes the same log again in `folder`, and does not verify it. Throws AlteredExport, or
/// std::invalid_argument, naming the line, for a file that is malformed or cut off.
void read_event_lines(const Path& file, const Path& folder, const Progress& progress);

}  // namespace meshledger::inspect
