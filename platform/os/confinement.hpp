#pragma once

#include "platform/os/process.hpp"

namespace meshledger {

/// What holds for a child that runs code which is not trusted.
struct Confinement {
  /// Its descendants stay its descendants, whichever of their parents end.
  bool adopts_orphans = false;
  /// It loses the user's session keyring and, from Linux 6.12 on, the abstract sockets of other
  /// programs. Neither is a file, so no mount hides them.
  bool leaves_session = false;
};

/// Otherwise as `start_child`.
int start_confined(const Invocation& invocation, Confinement confinement);

}  // namespace meshledger
