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
  return written_at(wait_mark_in(folder));
}

}  // namespace meshledger::workers
