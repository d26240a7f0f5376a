#pragma once

#include <optional>

#include "platform/crypto/digest.hpp"
#include "platform/os/file.hpp"

namespace meshledger {

/// The SHA-256 of a regular file. Nothing if it is none, or cannot be read.
std::optional<Digest> digest_of_file(const Path& path);

}  // namespace meshledger
