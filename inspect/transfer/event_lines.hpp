#pragma once

#include "eventlog/snapshot.hpp"
#include "inspect/json_writer.hpp"

/// A whole log as JSON Lines: each event's exact bytes, beside its readable form.
namespace meshledger::inspect {

void write_event_lines(const eventlog::Snapshot& log, const Sink& sink, const Progress& progress);

/// Makes the same log again in `folder`, and does not verify it. Throws std::invalid_argument,
/// naming the line, if the two forms disagree or the file is not all of one export.
void read_event_lines(const Path& file, const Path& folder, const Progress& progress);

}  // namespace meshledger::inspect
