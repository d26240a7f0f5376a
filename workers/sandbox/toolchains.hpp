#pragma once

#include "platform/os/environment.hpp"
#include "workers/sandbox/file_view.hpp"

namespace meshledger::workers {

/// Shows the folders on PATH, and what the programs in them need to run. A folder with a `bin` may
/// also hold a login, as ~/.cargo and ~/.docker do, so only one that is plainly a toolchain is
/// shown whole. Returns the variables by which those programs find their files when HOME is
/// another.
Environment show_toolchains(FileView& view, const Environment& environment);

}  // namespace meshledger::workers
