#pragma once

#include "eventlog/log.hpp"

/// A backup or an import may show workers as running that belong to the ledger it was made from.
/// A mark in its folder keeps anyone from taking them for lost, until the copy is written to.
namespace meshledger::eventlog {

/// Notes that the ledger's events before `end` are a copy of another's.
void mark_as_copy(const Path& ledger, Position end);
/// Whether it is such a copy, and nothing has been appended to it.
bool is_unchanged_copy(const Log& log);
Path copy_mark_in(const Path& ledger);

}  // namespace meshledger::eventlog
