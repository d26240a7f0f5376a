#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/os/file.hpp"

namespace meshledger::web {

/// A small file that speaks for a running process. It counts only while that process holds its
/// lock, so one that is killed leaves nothing behind that seems current.
class HeldFile {
 public:
  /// Replaces any file at `path`.
  HeldFile(const Path& path, std::string_view content);

  /// Nothing unless a process holds it.
  static std::optional<std::string> read(const Path& path);

 private:
  FileLock lock_;
};

}  // namespace meshledger::web
