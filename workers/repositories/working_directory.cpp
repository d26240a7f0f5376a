#include "workers/repositories/working_directory.hpp"

#include <fcntl.h>

#include "workers/repositories/repository_names.hpp"

namespace meshledger::workers {

WorkingDirectory::WorkingDirectory(const eventlog::Log& log, Path directory)
    : log_{log},
      directory_{std::move(directory)},
      handle_{open(directory_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)} {}

std::optional<Repository> WorkingDirectory::repository() const {
  return repository_of(log_, directory_);
}

void WorkingDirectory::follow() {
  // The link of a folder that was deleted leads nowhere, and then its path is all that is left.
  std::error_code gone;
  auto now = std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", handle_.number()), gone);
  if (!gone && now != directory_ && is_directory(now, gone)) directory_ = std::move(now);
}

}  // namespace meshledger::workers
