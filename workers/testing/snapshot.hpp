#pragma once

#include <optional>

#include "platform/git/refs.hpp"

namespace meshledger::workers {

/// A commit on top of HEAD, on no branch, of the work in the checkout at `top`: all that is neither
/// ignored nor a local file. Nothing if that is HEAD's own tree. The index and the files stay as
/// they are.
std::optional<git::CommitId> snapshot_of(const Path& top, Environment environment);

}  // namespace meshledger::workers
