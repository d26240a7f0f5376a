#include "eventlog/copy_mark.hpp"

#include "schema/limits.hpp"

namespace meshledger::eventlog {

void mark_as_copy(const Path& ledger, Position end) {
  write_file(copy_mark_in(ledger), std::to_string(end.index));
  flush(copy_mark_in(ledger));
  flush(ledger);
}

bool is_unchanged_copy(const Log& log) {
  const auto mark = copy_mark_in(log.folder());
  return exists(mark) &&
         read_file(mark, limits::id_bytes) == std::to_string(log.read().end().index);
}

Path copy_mark_in(const Path& ledger) { return ledger / "copied-at"; }

}  // namespace meshledger::eventlog
