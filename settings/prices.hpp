#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "platform/os/environment.hpp"
#include "schema/events/fleets.hpp"

namespace meshledger::settings {

/// US dollars for a million tokens.
struct Price {
  double input = 0;
  double output = 0;
  double cache_read = 0;
  double cache_write = 0;

  /// In millionths of a dollar.
  std::uint64_t cost_of(const Usage& usage) const;
};

/// The operator's prices, for hosts that give tokens and no cost. None are built in, since a stale
/// price would be a wrong one. docs/guides/budgets.md specifies the file.
class PriceTable {
 public:
  static Path file_in(const Environment& environment);
  /// Empty if there is no such file. Throws std::invalid_argument, with the file and the line.
  static PriceTable load(const Environment& environment);
  static PriceTable parse(const std::string& yaml);

  /// By the whole name, else the name without its provider, else the longest pattern that ends in
  /// `*`. Case is ignored.
  std::optional<Price> price_of(std::string_view model) const;
  /// `usage` with the table's cost, unless it has the host's.
  Usage priced(std::string_view model, Usage usage) const;

 private:
  std::map<std::string, Price, std::less<>> prices_;
};

}  // namespace meshledger::settings
