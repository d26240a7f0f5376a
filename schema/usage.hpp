#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/events/budgets.hpp"

/// Adding up, reading and writing what models use. A cost is in millionths of a US dollar.
namespace meshledger {

inline constexpr double millionths_per_dollar = 1e6;

/// The cost is known if either's is, which suits two reports on one model.
Usage operator+(const Usage& one, const Usage& other);
/// No figure goes below zero.
Usage operator-(const Usage& total, const Usage& part);

/// The cost is unknown if any model's is. Nothing if there is no model.
std::optional<Usage> total_of(const std::vector<ModelUsage>& models);

/// A cost as a number of dollars.
constexpr double in_dollars(std::integral auto cost) {
  return static_cast<double>(cost) / millionths_per_dollar;
}

/// As in $1.24, and with four decimals below a cent.
std::string dollars_of(std::int64_t cost);

/// A sum of costs, of which some may be unknown.
struct CostSum {
  std::int64_t known = 0;
  bool is_partial = false;

  template <std::integral Number>
  void add(std::optional<Number> cost) {
    known += static_cast<std::int64_t>(cost.value_or(0));
    if (!cost) is_partial = true;
  }

  bool is_unknown() const { return is_partial && known == 0; }
  /// As in "$1.24", "at least $1.24" or "unknown".
  std::string in_words() const;
};

/// As in 5, 0.50 or $5. Nothing for a comma, which could mean thousands or decimals.
std::optional<double> parse_dollars(std::string_view text);

/// A budget's figures, or nothing if they are not within its limits. Tokens may be written as
/// 500000, 500_000, 500k or 2M.
std::optional<std::uint64_t> budget_cost_of(double dollars);
std::optional<std::uint64_t> parse_budget_cost(std::string_view text);
std::optional<std::uint64_t> parse_budget_tokens(std::string_view text);

/// What those two take, in words that follow "should be".
inline constexpr std::string_view budget_cost_form =
    "dollars above 0 and at most a million, such as 5 or 0.50";
inline constexpr std::string_view budget_tokens_form =
    "a number of tokens above 0, such as 500000, 500k or 2M";

}  // namespace meshledger
