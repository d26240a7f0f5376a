#include "workers/dispatch/attempt_folder.hpp"

#include <algorithm>

#include <sys/stat.h>

#include "schema/limits.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::workers {
namespace {

void mask_file(const Path& file, const SecretMasker& masker) {
  const auto text = read_file(file, limits::line_bytes);
  const auto clean = masker(text);
  if (clean != text) replace_file(file, clean);
}

}  // namespace

void AttemptFolder::provide(const Environment& asker) const {
  create_private_folder(path);
  write_file(environment(), asker.block());
}

Environment AttemptFolder::read_environment() const {
  return Environment::from_block(read_file(environment(), SIZE_MAX));
}

std::string AttemptFolder::read_token() const { return read_file(token(), limits::id_bytes); }

std::vector<Secret> AttemptFolder::read_secrets() const {
  auto secrets = secrets_in(read_environment());
  const auto whole_token = read_token();
  secrets.push_back({.text = whole_token.substr(whole_token.find('_') + 1)});
  return secrets;
}

void AttemptFolder::forget_secrets() const {
  std::error_code absent;
  try {
    if (is_regular_file(result(), absent) && exists(environment(), absent))
      mask_file(result(), SecretMasker{read_secrets()});
  } catch (const std::system_error&) {
    // As on a full disk. It must not outlast the means of masking it.
    std::filesystem::remove(result(), absent);
  }
  for (const auto& file : {token(), environment(), outcome()})
    std::filesystem::remove(file, absent);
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

}  // namespace meshledger::workers
