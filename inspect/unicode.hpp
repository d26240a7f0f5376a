#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace meshledger {

/// Each byte that is not UTF-8 becomes U+FFFD, in both of these.
std::u32string characters_of(std::string_view text);
std::string as_utf8(std::string text);

std::string utf8_of(const std::u32string& characters);

/// As UTF-8, the whole characters that fit in so many bytes.
std::string start_of(std::string_view text, std::size_t most_bytes);

/// Whether `text` is empty, or ASCII white space.
bool is_blank(std::string_view text);

}  // namespace meshledger
