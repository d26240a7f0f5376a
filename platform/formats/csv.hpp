#pragma once

#include <string>
#include <string_view>

namespace meshledger {

/// Begins a file. Without the byte-order mark, Excel would not read it as UTF-8.
std::string csv_header(std::string_view names);

/// An apostrophe goes before a sign that would begin a formula. That holds after a semicolon too,
/// where a spreadsheet in many countries begins a new cell.
std::string csv_cell(std::string_view text);

}  // namespace meshledger
