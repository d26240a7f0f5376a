#include "workers/dispatch/wait_mark.hpp"

#include <fcntl.h>

namespace meshledger::workers {
namespace {

Path wait_mark_in(const AttemptFolder& folder) { return folder.path / "waiting"; }

}  // namespace

void mark_wait(const AttemptFolder& folder, Time until) {
  const auto file = wait_mark_in(folder);
  const Descriptor created{open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)};
  std::error_code unwritable;
  last_write_time(file, std::chrono::file_clock::from_sys(until), unwritable);
}

std::optional<Time> end_of_last_wait(const AttemptFolder& folder) {
  std::error_code absent;
  const auto time = last_write_time(wait_mark_in(folder), absent);
  if (absent) return std::nullopt;
  return std::chrono::floor<Duration>(std::chrono::file_clock::to_sys(time));
}

}  // namespace meshledger::workers
