#pragma once

#include <optional>
#include <string_view>

#include "platform/crypto/digest.hpp"
#include "platform/os/file.hpp"

namespace meshledger::mcp {

std::string_view release_version();

/// Which program this process is.
struct Build {
  /// Absent if it was not built in a git checkout.
  std::optional<std::string_view> commit;
  /// The checkout had changes that were not committed.
  bool is_modified = false;
  /// Of the file that is running, even if that has lost its name. Absent if it cannot be read.
  std::optional<Digest> digest;
  /// Whether a new process that is started as `program` would be the same.
  bool is_installed = false;
};

Build build_of_this_process(const Path& program);

}  // namespace meshledger::mcp
