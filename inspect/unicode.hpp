#pragma once

#include <string>
#include <string_view>

namespace meshledger {

/// Each byte that is not UTF-8 becomes U+FFFD, in both of these.
std::u32string characters_of(std::string_view text);
std::string as_utf8(std::string text);

std::string utf8_of(const std::u32string& characters);

/// Whether `text` is empty, or ASCII white space.
bool is_blank(std::string_view text);

}  // namespace meshledger
