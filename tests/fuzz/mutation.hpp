#pragma once

#include <cstddef>
#include <string>

namespace meshledger::testing::fuzz {

/// `input` changed a little, in at most `room` bytes. Most changes to the bytes of JSON would only
/// break its syntax, so there this mostly changes a value.
std::string mutate(std::string input, std::size_t room, unsigned seed);

}  // namespace meshledger::testing::fuzz
