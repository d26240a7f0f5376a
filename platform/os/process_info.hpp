#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace meshledger {

/// What /proc says of a process.
struct ProcessInfo {
  /// Nothing if it has gone.
  static std::optional<ProcessInfo> of(int pid);

  int pid = 0;
  /// The first 15 bytes of its program's name.
  std::string name{};
  int parent = 0;
  int session = 0;
  bool is_zombie = false;
  /// In ticks since the machine started. It tells the process from a later one with the same pid.
  std::uint64_t started_at = 0;
};

/// One of its files in /proc. Empty if the process has gone, or is another user's.
std::string read_about_process(int pid, const char* file);

/// Whether its standard input is a pipe that somebody can still write to. It reads nothing.
bool reads_open_pipe(int pid);

}  // namespace meshledger
