#include "platform/os/file_digest.hpp"

#include <system_error>

#include <fcntl.h>

namespace meshledger {

std::optional<Digest> digest_of_file(const Path& path) {
  try {
    if (!std::filesystem::is_regular_file(path)) return std::nullopt;
    const auto file = Descriptor::open(path, O_RDONLY | O_NONBLOCK);
    Hasher hasher;
    for (std::string bytes; file.read_into(bytes) > 0; bytes.clear()) hasher.add(bytes);
    return hasher.finish();
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

}  // namespace meshledger
