#pragma once

#include <optional>

#include "eventlog/log.hpp"

namespace meshledger::workers {

/// The directory that a server works in, which may be renamed or moved while the server runs. For
/// one thread.
class WorkingDirectory {
 public:
  /// `log` must outlive it.
  WorkingDirectory(const eventlog::Log& log, Path directory);

  const Path& ledger() const { return log_.folder(); }
  /// As of the last `follow`.
  const Path& directory() const { return directory_; }
  /// It reads the disk.
  std::optional<Repository> repository() const;

  /// Looks where the directory is now.
  void follow();

 private:
  const eventlog::Log& log_;
  Path directory_;
  Descriptor handle_;
};

}  // namespace meshledger::workers
