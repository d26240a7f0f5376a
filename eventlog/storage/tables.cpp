#include "eventlog/storage/tables.hpp"

#include "eventlog/index.hpp"
#include "schema/errors.hpp"

namespace meshledger::eventlog {

std::optional<Tables> Tables::open(const lmdb::Environment& environment) {
  lmdb::Transaction transaction{environment, lmdb::Access::read};
  Tables tables;
  for (const auto& [member, name] : table_names) {
    const auto table = transaction.open_table(name);
    if (!table) return std::nullopt;
    tables.*member = *table;
  }
  tables.replica = transaction.open_table(replica_name);
  transaction.commit();  // Aborting would close the tables again.
  return tables;
}

Tables Tables::create(const lmdb::Environment& environment) {
  lmdb::Transaction transaction{environment, lmdb::Access::write};
  // A new history must never begin on top of one that has only become unreadable.
  if (!environment.is_blank() &&
      !(transaction.open_table("versions") && transaction.open_table("events")))
    throw DamagedLedger{"log.mdb is damaged: it lacks the tables of a log"};
  // An empty index is not a missing one: another process may have just made the ledger.
  const bool lacks_index = !transaction.open_table("index");
  Tables tables;
  for (const auto& [member, name] : table_names) tables.*member = transaction.create_table(name);
  tables.replica = transaction.open_table(replica_name);
  // If it was only the index that was missing, this has it rebuilt.
  if (lacks_index) transaction.put(tables.versions, index_key, to_big_endian(0));
  transaction.commit();
  return tables;
}

}  // namespace meshledger::eventlog
