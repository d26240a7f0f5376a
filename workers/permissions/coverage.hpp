#pragma once

#include <cstdint>

#include "workers/runtimes/dialog.hpp"

namespace meshledger::workers {

/// What a worker may do without anyone being asked.
struct Confines {
  std::optional<FileAccess> access;
  Path directory;
  /// Every worker may write its result there.
  Path outbox;
};

enum class Coverage : std::uint8_t {
  allowed,
  /// A reader may neither edit nor run a command, whatever a person would say.
  forbidden,
  /// Only a person can allow it.
  uncovered,
};

/// A command is never covered, since nothing shows which files it would touch.
Coverage coverage_of(const PermissionRequest& request, const Confines& confines);

}  // namespace meshledger::workers
