#include "platform/formats/json/sax_builder.hpp"

#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "platform/limits.hpp"

namespace meshledger {
namespace {

/// Whether a JSON number, as it is written, has no fraction.
bool is_whole(std::string_view number) {
  const auto digits = number.substr(0, number.find_first_of("eE"));
  const auto last = digits.find_last_of("123456789");
  if (last == std::string_view::npos) return true;
  const auto point = std::min(digits.find_first_not_of("-0123456789"), digits.size());
  const double places =
      static_cast<double>(last) - static_cast<double>(point) + (last < point ? 1 : 0);
  const std::string exponent{number.substr(std::min(digits.size() + 1, number.size()))};
  return std::strtod(exponent.c_str(), nullptr) >= places;
}

constexpr std::string_view inexact_number = "a number cannot be held exactly";

}  // namespace

bool JsonBuilder::number_integer(std::int64_t number) {
  if (options_.refuses_ambiguity &&
      (number > largest_exact_integer || number < -largest_exact_integer))
    return stop(inexact_number);
  return add(number);
}

bool JsonBuilder::number_unsigned(std::uint64_t number) {
  if (std::in_range<std::int64_t>(number)) return number_integer(static_cast<std::int64_t>(number));
  return options_.refuses_ambiguity ? stop(inexact_number) : add(number);
}

bool JsonBuilder::number_float(double number, const std::string& written) {
  if (options_.has_marked_overflows && written.find('E') != std::string::npos)
    number *= std::numeric_limits<double>::infinity();
  if (options_.refuses_ambiguity && std::trunc(number) == number &&
      (std::abs(number) > largest_exact_integer || !is_whole(written)))
    return stop(inexact_number);
  return add(number);
}

bool JsonBuilder::string(std::string_view text) { return add(text); }

bool JsonBuilder::key(std::string_view name) {
  if (options_.refuses_ambiguity && !key_sets_.back().emplace(name).second)
    return stop("a key is repeated");
  keys_.emplace_back(name);
  return true;
}

bool JsonBuilder::start_object(std::size_t unknown_size) {
  if (options_.refuses_ambiguity) key_sets_.emplace_back();
  return start_array(unknown_size);
}

bool JsonBuilder::start_array(std::size_t /*unknown_size*/) {
  starts_.push_back(values_.size());
  return starts_.size() <= limits::json_depth ||
         stop(fmt::format("nested too deep; the limit is {} levels", limits::json_depth));
}

bool JsonBuilder::end_object() {
  if (options_.refuses_ambiguity) key_sets_.pop_back();
  const auto count = values_.size() - starts_.back();
  JsonObject object;
  object.reserve(count);
  for (auto left = count; left > 0; --left) {
    object.emplace_back(std::move(keys_[keys_.size() - left]),
                        std::move(values_[values_.size() - left]));
  }
  keys_.resize(keys_.size() - count);
  merge_repeated_keys(object);
  return close(std::move(object));
}

bool JsonBuilder::end_array() {
  const auto first = values_.begin() + static_cast<std::ptrdiff_t>(starts_.back());
  return close(JsonArray(std::make_move_iterator(first), std::make_move_iterator(values_.end())));
}

bool JsonBuilder::add(Json value) {
  values_.push_back(std::move(value));
  return true;
}

bool JsonBuilder::close(Json container) {
  values_.resize(starts_.back());
  starts_.pop_back();
  return add(std::move(container));
}

bool JsonBuilder::stop(std::string_view reason) {
  stop_reason_ = reason;
  return false;
}

}  // namespace meshledger
