#include "bridges/web/passkeys/held_file.hpp"

#include <system_error>

#include <fcntl.h>

namespace meshledger::web {
namespace {

/// Nobody sees the file before it is whole and locked.
FileLock put_locked(const Path& path, std::string_view content) {
  const Replacement replacement{path};
  write_file(replacement.path(), content);
  FileLock lock{Descriptor::open(replacement.path(), O_RDONLY), FileLock::Mode::exclusive};
  replacement.commit();
  return lock;
}

}  // namespace

HeldFile::HeldFile(const Path& path, std::string_view content) : lock_{put_locked(path, content)} {}

std::optional<std::string> HeldFile::read(const Path& path) try {
  auto file = Descriptor::open(path, O_RDONLY);
  std::string content;
  file.read_into(content);
  if (FileLock::try_to_take(std::move(file))) return std::nullopt;
  return content;
} catch (const std::system_error& failure) {
  if (failure.code() != std::errc::no_such_file_or_directory) throw;
  return std::nullopt;
}

}  // namespace meshledger::web
