#pragma once

#include <optional>

#include "eventlog/file.hpp"
#include "schema/digest.hpp"

namespace meshledger::runtime {

/// The SHA-256 of a regular file. Nothing if it is none, or cannot be read.
std::optional<Digest> digest_of_file(const Path& path);

}  // namespace meshledger::runtime
