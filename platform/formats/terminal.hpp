#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

namespace meshledger {

/// `text` on one line, with whatever could steer a terminal or reorder the line written as
/// `\u001b`, which also keeps JSON valid. Bytes that are not UTF-8 become U+FFFD.
std::string printable(std::string_view text);

/// The same for each line of `text`, after `margin` and with a newline. Tabs become spaces.
std::string printable_lines(std::string_view text, std::string_view margin = "");

/// For others' words, so that none of their lines can pass for the program's.
inline constexpr std::string_view quotation_margin = "  | ";

/// The first or last so many characters.
std::string first_characters(std::string_view text, std::size_t count);
std::string last_characters(std::string_view text, std::size_t count);

/// As in "1 fleet" and "2 fleets".
std::string counted(std::integral auto count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// At most `count` characters, ending in "…" if any were left out.
std::string cut(std::string_view text, std::size_t count);

/// Printable cells in aligned columns, a line for each row.
std::string columns(const std::vector<std::vector<std::string>>& rows);

}  // namespace meshledger
