#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <lmdb.h>

#include "platform/handle.hpp"
#include "platform/os/file.hpp"

/// Owners for LMDB's handles. Views that they return last until their transaction writes or ends.
/// Where the file is damaged they throw DamagedLedger, if a FaultGuard can catch the fault.
namespace meshledger::lmdb {

enum class Access : std::uint8_t { read, write };

using Table = MDB_dbi;

struct Entry {
  std::string_view key;
  std::string_view value;
};

/// One data file. A process opens it at most once, and never uses it after fork.
class Environment {
 public:
  Environment(Path file, Access access);
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment();

  /// Frees the slots of readers that were killed, which would keep old pages from being reused.
  void forget_dead_readers() const;
  /// Whether nothing was ever committed.
  bool is_blank() const;
  /// Opens and closes the file, which inotify reports and which writes nothing to the disk.
  void signal() const;
  MDB_env* get() const { return environment_.get(); }

 private:
  FileLock lock_for_open_or_close() const;

  Path file_;
  Handle<MDB_env, mdb_env_close> environment_;
};

class Cursor {
 public:
  Cursor(MDB_txn* transaction, Table table);

  /// The first entry whose key is not less than `key`, which must not be empty.
  std::optional<Entry> seek(std::string_view key);
  /// The last entry whose key is less than `key`.
  std::optional<Entry> seek_before(std::string_view key);
  std::optional<Entry> first() { return move(MDB_FIRST); }
  std::optional<Entry> last() { return move(MDB_LAST); }
  std::optional<Entry> next() { return move(MDB_NEXT); }
  void erase();

 private:
  std::optional<Entry> move(MDB_cursor_op operation, std::string_view key = {});

  Handle<MDB_cursor, mdb_cursor_close> cursor_;
};

/// Aborts unless it is committed. One that writes holds the write lock of every process, and must
/// stay on the thread that began it.
class Transaction {
 public:
  Transaction(const Environment& environment, Access access);

  /// For one that reads, the number of the last commit that it sees.
  std::size_t id() const { return mdb_txn_id(transaction_.get()); }

  /// Nothing if there is no such table.
  std::optional<Table> open_table(const char* name) const;
  Table create_table(const char* name);

  std::optional<std::string_view> get(Table table, std::string_view key) const;
  Cursor cursor(Table table) const { return {transaction_.get(), table}; }
  std::size_t count(Table table) const;

  void put(Table table, std::string_view key, std::string_view value);
  /// Like `put`, for a key greater than all others. It fills pages completely.
  void append(Table table, std::string_view key, std::string_view value);
  void clear(Table table);
  /// Returns once the disk has the changes.
  void commit();

 private:
  void put(Table table, std::string_view key, std::string_view value, unsigned flags);

  Handle<MDB_txn, mdb_txn_abort> transaction_;
};

}  // namespace meshledger::lmdb
