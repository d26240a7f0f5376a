#pragma once

#include "eventlog/batch.hpp"
#include "eventlog/file.hpp"

namespace meshledger::eventlog {

using lmdb::Access;

/// The log of one ledger folder, shared with any number of other processes. A process opens a
/// given log once; its threads may each take snapshots.
class Log {
 public:
  /// With write access this creates the ledger if there is none. With read access it changes
  /// nothing, and throws if there is none.
  Log(const Path& folder, Access access, const Indexer& indexer, Clock clock = system_time);

  static Path file_in(const Path& folder) { return folder / "log.mdb"; }
  /// Throws if `folder` cannot be looked into.
  static bool exists_in(const Path& folder);

  /// Absolute.
  const Path& folder() const { return folder_; }
  const Indexer& indexer() const { return indexer_; }

  /// The time that an event would get now.
  Time now() const;

  Snapshot read() const;
  /// Waits for the write lock. A thread holds one batch at a time.
  Batch write();

  /// Keeps every other process out until this Log is closed, so that its file may be replaced.
  /// False if one has it open, and then this Log is only to be closed.
  bool try_to_claim() { return presence_.try_to_make_exclusive(); }

 private:
  Path folder_;
  Indexer indexer_;
  Clock clock_;
  /// Shared by every process that has the ledger open, so that one can tell that it is alone.
  FileLock presence_;
  lmdb::Environment environment_;
  Tables tables_;
};

}  // namespace meshledger::eventlog
