#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// String literals, exactly as JavaScript's JSON.stringify writes them. Stored digests depend on
/// these bytes, so they must never change.
namespace meshledger {

/// In double quotes, with quotes, backslashes and control characters escaped. All other bytes stay
/// as they are, even those that are not UTF-8.
std::string in_quotes(std::string_view content);
void append_quoted(std::string& text, std::string_view content);

/// Reads the inside of a literal as far as it is ASCII with no escapes but those of two characters,
/// such as `\n`. Returns how many bytes it read.
std::size_t append_unescaped_ascii(std::string& content, std::string_view literal);

}  // namespace meshledger
