#include "inspect/verify/row_audit.hpp"

#include <compare>

#include <fmt/ranges.h>

namespace meshledger::inspect {
namespace {

using projections::Table;

struct Quoter {
  static constexpr std::size_t most_bytes = 120;

  std::string operator()(std::monostate /*null*/) const { return "NULL"; }
  std::string operator()(std::int64_t number) const { return fmt::to_string(number); }
  std::string operator()(double number) const { return fmt::format("{:#}", number); }

  std::string operator()(std::string_view text) const {
    if (text.size() <= most_bytes) return fmt::format("'{}'", text);
    return fmt::format("'{}…' ({} bytes)", text.substr(0, most_bytes), text.size());
  }

  std::string operator()(sqlite::Blob blob) const {
    return fmt::format("a blob of {} bytes", blob.bytes.size());
  }
};

std::string quoted(const sqlite::Cell& cell) { return std::visit(Quoter{}, cell); }

/// A table's rows in the order of their key.
class Scan {
 public:
  Scan(sqlite::Database& database, const Table& table)
      : table_{table},
        rows_{database.rows(fmt::format("SELECT * FROM {} ORDER BY {}", table.name,
                                        table.key_width == 1 ? "1" : "1, 2"))} {
    advance();
  }

  void advance() { has_row_ = rows_.next(); }
  bool has_row() const { return has_row_; }

  /// A scan that has ended sorts last.
  std::partial_ordering compare_keys(const Scan& other) const {
    if (!has_row_) return std::partial_ordering::greater;
    if (!other.has_row_) return std::partial_ordering::less;
    for (int column = 0; column < table_.key_width; ++column) {
      const auto order = rows_.cell(column) <=> other.rows_.cell(column);
      if (std::is_neq(order)) return order;
    }
    return std::partial_ordering::equivalent;
  }

  std::vector<std::string> differences_from(const Scan& expected) const {
    std::vector<std::string> differences;
    for (int column = 0; column < width_; ++column) {
      if (rows_.cell(column) == expected.rows_.cell(column)) continue;
      differences.push_back(fmt::format("{} should be {} but is {}", rows_.column_name(column),
                                        quoted(expected.rows_.cell(column)),
                                        quoted(rows_.cell(column))));
    }
    return differences;
  }

  std::string subject() const {
    std::vector<std::string> parts;
    for (const auto name : table_.subject) {
      for (int column = 0; column < width_; ++column) {
        if (rows_.column_name(column) != name) continue;
        const auto cell = rows_.cell(column);
        const auto* text = std::get_if<std::string_view>(&cell);
        parts.push_back(text != nullptr ? std::string{*text} : quoted(cell));
      }
    }
    return fmt::format("{} {}", table_.name, fmt::join(parts, ":"));
  }

 private:
  const Table& table_;
  sqlite::Rows rows_;
  int width_ = rows_.width();
  bool has_row_ = false;
};

}  // namespace

void audit_rows(sqlite::Database& live, sqlite::Database& replayed, const Table& table,
                Findings& caught, const std::stop_token& stop) {
  Scan found{live, table};
  Scan expected{replayed, table};
  while ((found.has_row() || expected.has_row()) && !stop.stop_requested()) {
    const auto order = found.compare_keys(expected);
    if (std::is_lt(order)) {
      caught.add("projection.unexpected_row", found.subject(), "no event accounts for this row");
      found.advance();
    } else if (std::is_gt(order)) {
      caught.add("projection.missing_row", expected.subject(),
                 "the log produces this row, but the table lacks it");
      expected.advance();
    } else {
      if (const auto differences = found.differences_from(expected); !differences.empty()) {
        caught.add("projection.row_mismatch", expected.subject(), "{}",
                   fmt::join(differences, "; "));
      }
      found.advance();
      expected.advance();
    }
  }
}

}  // namespace meshledger::inspect
