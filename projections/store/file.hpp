#pragma once

#include <optional>

#include <sys/types.h>

#include "platform/os/file.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::projections {

/// A connection to a ledger's projections.db, which any process may replace at any time.
///
/// Opening, writing, replacing and closing all happen under one lock that every process shares.
/// That keeps a replacement whole, and avoids the loss of WAL writes that is reported of SQLite
/// before 3.51.3 when one connection checkpoints as another writes. Reading needs no lock.
class File {
 public:
  /// Proof that the caller holds the lock. A thread takes it only once at a time.
  using Lock = FileLock;

  File(const Path& ledger, sqlite::Database::Mode mode);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  Lock lock() const;

  /// Whether this is connected to the file that now has the name.
  bool is_current() const;
  /// Connects to that file. False if there is none.
  bool connect(const Lock& lock);
  /// How often it has begun to read another file.
  std::uint64_t connections() const { return connections_; }
  /// Only while connected.
  sqlite::Database& database() { return *database_; }

  /// Replaces the file with the tables of an empty log, and connects to them.
  void recreate(const Lock& lock);
  /// Gives the file another name, which is returned, so that it outlasts a rebuild.
  Path set_aside(const Lock& lock);

 private:
  Path path_;
  sqlite::Database::Mode mode_;
  std::unique_ptr<sqlite::Database> database_;
  std::optional<ino_t> inode_;
  std::uint64_t connections_ = 0;
};

}  // namespace meshledger::projections
