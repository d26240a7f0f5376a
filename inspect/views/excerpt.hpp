#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace meshledger::inspect {

/// Shortly before the first of `words` that is spelled so in the payload, and else its start.
std::size_t excerpt_start(std::string_view payload, const std::string& words);

}  // namespace meshledger::inspect
