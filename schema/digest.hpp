#pragma once

#include <initializer_list>
#include <string_view>

#include "schema/bytes.hpp"

namespace meshledger {

using Digest = Bytes<32, struct DigestTag>;

/// SHA-256 of the parts, end to end.
Digest sha256(std::initializer_list<std::string_view> parts);

}  // namespace meshledger
