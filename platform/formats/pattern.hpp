#pragma once

#include <string_view>

namespace meshledger {

/// Whether `text` matches the `pattern` of a JSON Schema, byte by byte. The C library does the
/// matching, so the pattern must keep to what ECMAScript shares with POSIX's extended expressions,
/// and to `\S` and `\d` outside brackets. Throws std::invalid_argument if it does not compile.
bool matches_pattern(std::string_view text, std::string_view pattern);

}  // namespace meshledger
