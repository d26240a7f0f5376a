#include "inspect/meshfleet/rows.hpp"

#include "platform/formats/json/json.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::inspect {

JsonObject json_of_row(const sqlite::Rows& rows, int first) {
  JsonObject row;
  row.reserve(static_cast<std::size_t>(rows.width()));
  for (int column = first; column < rows.width(); ++column) {
    const auto add = [&]<class T>(const T& value) {
      if constexpr (std::same_as<T, sqlite::Blob>) {
        append_member(row, rows.column_name(column), to_json(to_hex(value.bytes)));
      } else if constexpr (!std::same_as<T, std::monostate>) {
        append_member(row, rows.column_name(column), to_json(value));
      }
    };
    std::visit(add, rows.cell(column));
  }
  return row;
}

Json json_in_column(std::string_view text) {
  auto json = parse_json(as_utf8(std::string{text}));
  return json ? std::move(*json) : Json();
}

}  // namespace meshledger::inspect
