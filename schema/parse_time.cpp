#include "schema/parse_time.hpp"

#include <algorithm>
#include <array>

#include "platform/formats/bytes.hpp"

namespace meshledger {
namespace {

using namespace std::chrono;

/// Longer than any time, and too short for a number that overflows a double.
constexpr std::size_t longest_time_text = 64;

Outcome<Time> parse_milliseconds(const std::string& digits) {
  const auto count = std::stod(digits);
  if (count > latest_milliseconds) {
    return refuse(Refusal::invalid_argument, "{} is too late: epoch milliseconds end before 2^53",
                  digits);
  }
  return from_milliseconds(static_cast<std::int64_t>(count));
}

std::optional<milliseconds> span_in(std::string_view text) {
  constexpr std::array<std::pair<char, milliseconds>, 5> units{
      {{'s', 1s}, {'m', 1min}, {'h', 1h}, {'d', days{1}}, {'w', weeks{1}}}};
  for (const auto& [letter, unit] : units) {
    if (!text.ends_with(letter)) continue;
    if (const auto count = from_decimal<std::uint32_t>(text.substr(0, text.size() - 1)))
      return *count * unit;
  }
  return std::nullopt;
}

bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Removes and returns the start of `text` if that has the `form`, in which 0 is any digit.
std::string_view take_form(std::string_view& text, std::string_view form) {
  const auto start = text.substr(0, form.size());
  const auto as_form = [](char letter) { return is_decimal_digit(letter) ? '0' : letter; };
  if (!std::ranges::equal(start, form, {}, as_form)) return {};
  text.remove_prefix(start.size());
  return start;
}

/// The parts of `2026-01-31T09:30:00.25+02:00`. All but the date may be empty.
struct TimeParts {
  std::string_view date;
  std::string_view clock{};
  std::string_view fraction{};
  std::string_view zone{};
};

std::optional<TimeParts> parts_of_time(std::string_view text) {
  TimeParts parts{.date = take_form(text, "0000-00-00")};
  if (parts.date.empty()) return std::nullopt;
  if (text.empty()) return parts;

  parts.clock = take_form(text, "T00:00:00");
  if (parts.clock.empty()) return std::nullopt;
  if (!take_form(text, ".").empty()) {
    parts.fraction = text.substr(0, text.find_first_not_of("0123456789"));
    if (parts.fraction.empty()) return std::nullopt;
    text.remove_prefix(parts.fraction.size());
  }
  for (const std::string_view form : {"Z", "+00:00", "-00:00"}) {
    if (parts.zone.empty()) parts.zone = take_form(text, form);
  }
  return text.empty() ? std::optional{parts} : std::nullopt;
}

/// The number in `count` digits from `start`. Digits that `part` lacks count as zeros.
int number_at(std::string_view part, std::size_t start, std::size_t count = 2) {
  int number = 0;
  for (auto index = start; index < start + count; ++index)
    number = (10 * number) + (index < part.size() ? part[index] - '0' : 0);
  return number;
}

/// Nothing if there is no such day, time of day or offset.
std::optional<Time> time_of(const TimeParts& parts) {
  const auto& [date, clock, fraction, zone] = parts;
  const auto day = year{number_at(date, 0, 4)} / number_at(date, 5) / number_at(date, 8);
  const hours hour{number_at(clock, 1)};
  const minutes minute{number_at(clock, 4)};
  const seconds second{number_at(clock, 7)};
  const hours zone_hour{number_at(zone, 1)};
  const minutes zone_minute{number_at(zone, 4)};
  if (!day.ok() || std::max(hour, zone_hour) > 23h || std::max(minute, zone_minute) > 59min ||
      second > 59s)
    return std::nullopt;
  const auto offset = zone_hour + zone_minute;
  return sys_days{day} + hour + minute + second + milliseconds{number_at(fraction, 0, 3)} -
         (zone.starts_with('-') ? -offset : offset);
}

}  // namespace

Outcome<Time> parse_time(std::string_view text, Time now) {
  if (const auto span = span_in(text)) return now - *span;
  const bool is_short = text.size() <= longest_time_text;
  if (is_short && !text.empty() && std::ranges::all_of(text, is_decimal_digit))
    return parse_milliseconds(std::string{text});
  const auto parts = is_short ? parts_of_time(text) : std::nullopt;
  if (!parts) {
    return refuse(Refusal::invalid_argument,
                  "'{}' is no time; write epoch milliseconds, 2026-01-31, 2026-01-31T09:30:00Z, or "
                  "2h for two hours ago",
                  text);
  }
  if (!parts->clock.empty() && parts->zone.empty()) {
    return refuse(Refusal::invalid_argument, "'{}' has no zone; add Z or an offset like +02:00",
                  text);
  }
  if (const auto time = time_of(*parts)) return *time;
  return refuse(Refusal::invalid_argument, "'{}' is not a date and time that exists", text);
}

}  // namespace meshledger
