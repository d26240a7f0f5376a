#include "inspect/meshfleet/rows.hpp"

#include <boost/json/monotonic_resource.hpp>

#include "platform/formats/unicode.hpp"

namespace meshledger::inspect {

JsonObject json_of_row(const sqlite::Rows& rows, int first) {
  // A row is made, read and dropped whole, so its many small parts share one allocation.
  JsonObject row{
      boost::json::make_shared_resource<boost::json::monotonic_resource>(std::size_t{1000})};
  row.reserve(static_cast<std::size_t>(rows.width()));
  for (int column = first; column < rows.width(); ++column) {
    const auto add = [&]<class T>(const T& value) {
      if constexpr (std::same_as<T, sqlite::Blob>) {
        row.emplace(rows.column_name(column), to_hex(value.bytes));
      } else if constexpr (!std::same_as<T, std::monostate>) {
        row.emplace(rows.column_name(column), value);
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
