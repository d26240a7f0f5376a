#include "workers/output/usage_meter.hpp"

#include <cmath>

#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {
namespace {

std::uint64_t count_in(const Json& figure, double scale = 1) {
  constexpr double absurd = 1e13;
  const auto count = number_in(figure).value_or(0) * scale;
  return count > 0 && count < absurd ? static_cast<std::uint64_t>(std::llround(count)) : 0;
}

std::uint64_t count_in(std::initializer_list<Json> figures) {
  std::uint64_t sum = 0;
  for (const auto& figure : figures) sum += count_in(figure);
  return sum;
}

std::optional<std::uint64_t> unless_zero(std::uint64_t count) {
  return count > 0 ? std::optional{count} : std::nullopt;
}

void add_to(UsageByModel& by_model, std::string_view model, const Usage& usage) {
  if (usage.tokens() == 0 && usage.cost.value_or(0) == 0) return;
  auto name = start_of(model, limits::model_bytes);
  if (by_model.size() >= limits::models_per_attempt && !by_model.contains(name)) name.clear();
  by_model[name] = by_model[name] + usage;
}

}  // namespace

Usage UsageReport::usage() const {
  return {.input_tokens = count_in(input),
          .output_tokens = count_in(output),
          .cost = unless_zero(count_in(dollars, millionths_per_dollar)),
          .cache_read_tokens = unless_zero(count_in(cache_read)),
          .cache_write_tokens = unless_zero(count_in(cache_write))};
}

void UsageMeter::add_request(std::string_view model, const Usage& usage, std::string_view id) {
  if (!counts_requests_ || usage == Usage{}) return;
  if (id.empty() || request_ids_.insert(start_of(id, limits::id_bytes)).second)
    add_to(requests_, model, usage);
}

void UsageMeter::set_totals(const UsageByModel& totals) {
  const auto now = sum_of(totals);
  const auto before = sum_of(baseline_);
  if (now == Usage{}) return;
  // A host that was killed may have lost its count, and begun again.
  if (now.tokens() < before.tokens() || (now.cost && now.cost < before.cost)) baseline_.clear();
  totals_ = totals;
}

UsageByModel UsageMeter::used() const {
  UsageByModel own;
  for (const auto& [model, total] : totals_) {
    // Totals that name no model are those of all.
    auto earlier = model.empty() ? sum_of(baseline_) : Usage{};
    if (!model.empty() && baseline_.contains(model)) earlier = baseline_.at(model);
    add_to(own, model, total - earlier);
  }
  const auto by_totals = sum_of(own);
  const auto by_requests = sum_of(requests_).tokens();
  const bool are_totals_better =
      by_totals.tokens() > by_requests || (by_totals.tokens() == by_requests && by_totals.cost);
  return are_totals_better ? own : requests_;
}

Usage sum_of(const UsageByModel& by_model) {
  Usage sum;
  for (const auto& [model, usage] : by_model) sum = sum + usage;
  return sum;
}

}  // namespace meshledger::workers
