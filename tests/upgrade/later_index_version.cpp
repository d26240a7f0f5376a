// The linker's --wrap sends the program's calls of mesh::indexer here.

#include "eventlog/index.hpp"

using meshledger::eventlog::Indexer;

Indexer todays_indexer() asm("__real_" INDEXER_SYMBOL);
// NOLINTNEXTLINE(misc-use-internal-linkage): the linker calls it.
Indexer later_indexer() asm("__wrap_" INDEXER_SYMBOL);

Indexer later_indexer() { return {.version = 1000, .changes = todays_indexer().changes}; }
