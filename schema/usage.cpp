#include "schema/usage.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "schema/limits.hpp"

namespace meshledger {
namespace {

using Figure = std::optional<std::uint64_t>;

Figure plus(Figure one, Figure other) {
  return one || other ? Figure{one.value_or(0) + other.value_or(0)} : std::nullopt;
}

std::uint64_t minus(std::uint64_t total, std::uint64_t part) {
  return total - std::min(total, part);
}

Figure minus(Figure total, Figure part) {
  return total ? Figure{minus(*total, part.value_or(0))} : std::nullopt;
}

/// Digits, with at most a decimal point.
std::optional<double> plain_number_in(std::string_view text) {
  double number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  const bool is_plain = text.find_first_not_of("0123456789.") == std::string_view::npos;
  return is_plain && fault == std::errc{} && end == text.end() ? std::optional{number}
                                                               : std::nullopt;
}

Figure count_up_to(double number, double most) {
  const auto count = std::round(number);
  return count >= 1 && count <= most ? Figure{static_cast<std::uint64_t>(count)} : std::nullopt;
}

}  // namespace

Usage operator+(const Usage& one, const Usage& other) {
  return {.input_tokens = one.input_tokens + other.input_tokens,
          .output_tokens = one.output_tokens + other.output_tokens,
          .cost = plus(one.cost, other.cost),
          .cache_read_tokens = plus(one.cache_read_tokens, other.cache_read_tokens),
          .cache_write_tokens = plus(one.cache_write_tokens, other.cache_write_tokens)};
}

Usage operator-(const Usage& total, const Usage& part) {
  return {.input_tokens = minus(total.input_tokens, part.input_tokens),
          .output_tokens = minus(total.output_tokens, part.output_tokens),
          .cost = minus(total.cost, part.cost),
          .cache_read_tokens = minus(total.cache_read_tokens, part.cache_read_tokens),
          .cache_write_tokens = minus(total.cache_write_tokens, part.cache_write_tokens)};
}

std::optional<Usage> total_of(const std::vector<ModelUsage>& models) {
  if (models.empty()) return std::nullopt;
  Usage total;
  for (const auto& each : models) total = total + each.usage;
  if (std::ranges::any_of(models, [](const ModelUsage& each) { return !each.usage.cost; }))
    total.cost.reset();
  return total;
}

std::string dollars_of(std::int64_t cost) {
  constexpr std::int64_t cent = 10'000;
  return fmt::format("${:.{}f}", in_dollars(cost), cost > 0 && cost < cent ? 4 : 2);
}

std::string CostSum::in_words() const {
  if (is_unknown()) return "unknown";
  return (is_partial ? "at least " : "") + dollars_of(known);
}

std::optional<double> parse_dollars(std::string_view text) {
  if (text.starts_with('$')) text.remove_prefix(1);
  return plain_number_in(text);
}

Figure budget_cost_of(double dollars) {
  return count_up_to(dollars * millionths_per_dollar,
                     limits::budget_dollars * millionths_per_dollar);
}

Figure parse_budget_cost(std::string_view text) {
  return budget_cost_of(parse_dollars(text).value_or(0));
}

Figure parse_budget_tokens(std::string_view text) {
  std::string digits{text};
  std::erase(digits, '_');
  double unit = 1;
  if (digits.ends_with('k') || digits.ends_with('K')) unit = 1e3;
  if (digits.ends_with('m') || digits.ends_with('M')) unit = 1e6;
  if (unit > 1) digits.pop_back();
  // Without a unit, a point may stand for thousands.
  if (unit == 1 && digits.find('.') != std::string::npos) return std::nullopt;
  return count_up_to(plain_number_in(digits).value_or(0) * unit, limits::budget_tokens);
}

}  // namespace meshledger
