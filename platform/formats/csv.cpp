#include "platform/formats/csv.hpp"

#include "platform/formats/terminal.hpp"

namespace meshledger {

std::string csv_header(std::string_view names) { return fmt::format("\uFEFF{}\r\n", names); }

std::string csv_cell(std::string_view text) {
  std::string cell = "\"";
  bool is_at_start = true;
  for (const char byte : printable(text)) {
    if (is_at_start && std::string_view{"=+-@"}.find(byte) != std::string_view::npos) cell += '\'';
    is_at_start = byte == ';' || (is_at_start && (byte == ' ' || byte == '"'));
    cell.append(byte == '"' ? 2 : 1, byte);
  }
  return cell + '"';
}

}  // namespace meshledger
