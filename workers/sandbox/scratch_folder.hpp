#pragma once

#include "platform/os/environment.hpp"

namespace meshledger::workers {

/// A temporary folder for code that may leave anything in it, read-only folders too.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Environment& environment);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// A real path.
  Path path() const { return outer_.path() / "files"; }

  /// Removes those of this user whose owners were killed. One may hold a whole build.
  static void remove_abandoned(const Environment& environment);

 private:
  TemporaryFolder outer_;
  FileLock lock_;
};

}  // namespace meshledger::workers
