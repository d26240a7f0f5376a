#pragma once

#include "eventlog/log.hpp"
#include "inspect/transfer/translation.hpp"
#include "mesh/core/decision.hpp"

namespace meshledger::inspect {

/// Whether nothing has happened in the ledger, and it is in no cluster, so that it can take an
/// import.
bool is_new(const eventlog::Log& log);

/// The file that the ledger began with an import of, if it did.
std::optional<Path> imported_from(const eventlog::Log& log);

/// Appends all the events in one commit, unless the ledger is no longer new.
std::optional<Refusal> append_import(eventlog::Log& log, const Path& source, Translation events,
                                     const Progress& progress);

}  // namespace meshledger::inspect
