#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace meshledger {

/// Each byte that is not UTF-8 becomes U+FFFD, in both of these.
std::u32string characters_of(std::string_view text);
std::string as_utf8(std::string text);

std::string utf8_of(const std::u32string& characters);

std::string_view without_byte_order_mark(std::string_view text);

/// As UTF-8, the whole characters that fit in so many bytes.
std::string start_of(std::string_view text, std::size_t most_bytes);

/// How many of a terminal's columns it takes: two for a wide character, and none for an accent.
std::size_t width_of(std::string_view text);

/// Whether `text` is empty, or white space. Here and below that is as JavaScript defines it.
bool is_blank(std::string_view text);
std::string trimmed(std::string_view text);

/// Whether each of its bytes is a letter, a digit or a mark of ASCII.
bool is_visible_ascii(std::string_view text);

/// Whether it is UTF-8 that shows as it reads: it has no control character, no line break, and
/// nothing that changes the direction of writing.
bool is_plain_line(std::string_view text);

/// Whether it shows as nothing, as a blank other than the plain space, or as each font pleases.
bool is_invisible(char32_t character);

/// In lower case, and with a plain space for each character of white space.
std::string folded(std::string_view text);

/// The length and the order of strings in JavaScript, on which MeshFleet's bounds and hashes rest.
std::size_t utf16_length(std::string_view text);
bool precedes_in_utf16(std::string_view one, std::string_view other);

}  // namespace meshledger
