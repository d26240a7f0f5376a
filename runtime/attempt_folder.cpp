#include "runtime/attempt_folder.hpp"

#include <algorithm>

#include <sys/stat.h>

#include "schema/limits.hpp"

namespace meshledger::runtime {

void AttemptFolder::provide(const Environment& asker) const {
  create_private_folder(path);
  write_file(environment(), asker.block());
}

Environment AttemptFolder::read_environment() const {
  return Environment::from_block(read_file(environment(), SIZE_MAX));
}

std::string AttemptFolder::read_token() const { return read_file(token(), limits::id_bytes); }

void AttemptFolder::forget_secrets() const {
  std::error_code absent;
  for (const auto& file : {token(), environment()}) std::filesystem::remove(file, absent);
}

std::optional<Time> AttemptFolder::last_output_at() const {
  std::optional<Time> latest;
  for (const auto& file : {output(), errors()}) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0 || status.st_size == 0) continue;
    const auto written = std::chrono::seconds{status.st_mtim.tv_sec} +
                         std::chrono::nanoseconds{status.st_mtim.tv_nsec};
    latest = std::max(latest, std::optional{Time{std::chrono::floor<Duration>(written)}});
  }
  return latest;
}

}  // namespace meshledger::runtime
